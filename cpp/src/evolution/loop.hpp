#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "evolution/description.hpp"
#include "evolution/method.hpp"

namespace semgp::detail {

using MethodFactory = std::function<std::unique_ptr<Method>(const Context&)>;

// The one generation loop. It owns seeds, threads, history, callbacks, time and checkpoints.
Result evolve(const Description& description, Problem& problem, std::size_t generations,
              const Control& control, const MethodFactory& make_method);

}  // namespace semgp::detail
