#pragma once

#include <memory>

#include "evolution/method.hpp"
#include "semgp/settings.hpp"

namespace semgp::detail {

std::unique_ptr<Method> make_published_slim(const SlimSettings& settings, const Context& context);
std::unique_ptr<Method> make_annealed_slim(const SlimSettings& settings, const Context& context);

}  // namespace semgp::detail
