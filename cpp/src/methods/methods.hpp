// Each method, from its settings.
#pragma once

#include <memory>

#include "evolution/method.hpp"
#include "semgp/settings.hpp"

namespace semgp::detail {

std::unique_ptr<Method> make_method(const GsgpSettings& settings, const Context& context);
std::unique_ptr<Method> make_method(const RvmSettings& settings, const Context& context);
std::unique_ptr<Method> make_method(const GpSettings& settings, const Context& context);
std::unique_ptr<Method> make_method(const SlimSettings& settings, const Context& context);
std::unique_ptr<Method> make_method(const BoostedSettings& settings, const Context& context);

std::unique_ptr<Method> make_annealed_slim(const SlimSettings& settings, const Context& context);

// A model of the training rows, each with one of `values`.
ModelData neighbour_model(const Problem& problem, const double* values, std::size_t k);

}  // namespace semgp::detail
