// Passes from graph to graph, for gradients.
#pragma once

#include <map>

#include "trees/graph.hpp"

namespace semgp::detail {

// A leaf or a reference for each input, and each statement before `first`, that matters.
struct Derivatives {
  std::map<std::size_t, Token> by_input, by_statement;
};

// Appends statements for the derivatives of one statement. Those before `first` count as inputs.
Derivatives append_derivatives(Graph& graph, std::size_t of_statement, std::size_t first = 0);

// Without the statements that no output needs.
Graph pruned(const Graph& graph);

}  // namespace semgp::detail
