#pragma once

#include <memory>

#include "evolution/method.hpp"
#include "semgp/settings.hpp"

namespace semgp::detail {

std::unique_ptr<Method> make_method(const BoostedSettings& settings, const Context& context);

}  // namespace semgp::detail
