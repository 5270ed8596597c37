#pragma once

#include <string>
#include <vector>

#include "semgp/law.hpp"

namespace semgp::detail {

// A warning for each setting that was given, but cannot change this fit.
std::vector<std::string> idle_settings(const AnySettings& settings, const Data& data,
                                       const Control& control);

}  // namespace semgp::detail
