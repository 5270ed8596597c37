#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>

#include "evolution/description.hpp"
#include "evolution/method.hpp"

namespace semgp::detail {

using MethodFactory = std::function<std::unique_ptr<Method>(const Context&)>;

// The one generation loop. It owns seeds, threads, history, callbacks, time and checkpoints.
// Time counts from `start`.
Result evolve(const Description& description, Problem& problem, std::size_t generations,
              const Control& control, std::chrono::steady_clock::time_point start,
              const MethodFactory& make_method);

}  // namespace semgp::detail
