#pragma once

#include "evolution/method.hpp"
#include "semgp/law.hpp"

namespace semgp::detail {

std::unique_ptr<Method> make_method(const LawSettings& settings, const Context& context);

}  // namespace semgp::detail
