// Passes from graph to graph, for gradients.
#pragma once

#include <map>

#include "trees/graph.hpp"

namespace semgp::detail {

// Appends statements for the derivatives of one statement, and returns a leaf or a reference for
// each feature that it depends on.
std::map<std::size_t, Token> append_derivatives(Graph& graph, std::size_t of_statement);

// Without the statements that no output needs.
Graph pruned(const Graph& graph);

}  // namespace semgp::detail
