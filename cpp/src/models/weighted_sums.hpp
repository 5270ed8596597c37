#pragma once

#include "support/workers.hpp"
#include "trees/graph.hpp"

namespace semgp::detail {

// The same outputs, each as one weighted sum of the graph's trees: the statements that refer to no
// other. The rest must be linear in what they refer to, and read no input.
Graph as_weighted_sums(const Graph& graph, const Workers& workers);

}  // namespace semgp::detail
