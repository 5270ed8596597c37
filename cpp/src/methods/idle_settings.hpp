#pragma once

#include <string>
#include <vector>

#include "semgp/data.hpp"
#include "semgp/settings.hpp"

namespace semgp::detail {

// A warning for each setting that was given, but cannot change this fit.
std::vector<std::string> idle_settings(const Settings& settings, const Data& data);

}  // namespace semgp::detail
