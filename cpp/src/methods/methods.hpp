// The methods that are a choice of operators. SLIM and boosted GSGP have folders of their own.
#pragma once

#include <memory>

#include "evolution/method.hpp"
#include "semgp/law.hpp"

namespace semgp::detail {

std::unique_ptr<Method> make_method(const GsgpSettings& settings, const Context& context);
std::unique_ptr<Method> make_method(const RvmSettings& settings, const Context& context);
std::unique_ptr<Method> make_method(const GpSettings& settings, const Context& context);

// What of the settings shapes the problem.
ProblemSettings problem_settings(const AnySettings& settings);

}  // namespace semgp::detail
