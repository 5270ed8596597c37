// The files of Castelli and Manzoni's GSGP-C++ 2.0.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "semgp/error.hpp"
#include "semgp/fit.hpp"
#include "semgp/model.hpp"

namespace semgp {

/// The model that an individuals.txt and its trace.txt describe. The files don't say how many
/// inputs there were: without `feature_count`, the last input that they name is taken as the last.
SEMGP_API Model import_gsgp_cpp(const std::string& individuals_path, const std::string& trace_path,
                                std::optional<std::size_t> feature_count = std::nullopt);

namespace detail {
// The program semgp-gsgp: trains or predicts, as configuration.ini in the working directory says.
SEMGP_API void run_gsgp_cpp(const std::string& train_path, const std::string& test_path,
                            const Control& control);
}  // namespace detail

}  // namespace semgp
