// The shape of graphs, and passes from one to another.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "semgp/detail/inspect.hpp"
#include "trees/program.hpp"

namespace semgp::detail {

struct Statement {
  const Token* begin() const { return first; }
  const Token* end() const { return last; }
  const Token *first, *last;
};

inline Statement statement(const Graph& graph, std::size_t i) {
  const Token* tokens = graph.tokens.data();
  return {tokens + (i == 0 ? 0 : graph.ends[i - 1]), tokens + graph.ends[i]};
}

inline Graph graph_of(Program program) {
  const std::size_t size = program.size();
  return {std::move(program), {size}};
}

// Closes the statement that is being appended to the tokens, and returns a reference to it.
inline Token end_statement(Graph& graph) {
  graph.ends.push_back(graph.tokens.size());
  return reference(graph.ends.size() - 1);
}

inline Token add_statement(Graph& graph, const Program& program) {
  append(graph.tokens, program);
  return end_statement(graph);
}

inline std::vector<std::size_t> outputs_of(const Graph& graph) {
  return graph.outputs.empty() && !graph.ends.empty() ? std::vector{graph.ends.size() - 1}
                                                      : graph.outputs;
}

// Appends the tokens, with a * gate((b - c) * d) as one primitive. No bit of the value changes.
void append_fused(Program& out, const Token* first, const Token* last);

// The graph, fused, with a register for each statement. One is reused once nothing more refers to
// it, so memory follows the graph's width and not its size.
RegisterCode schedule(const Graph& graph);

// Adds up terms as they are appended to a graph. It does so in runs, so that no chain of additions
// is long and few results wait at any time.
class Summation {
 public:
  explicit Summation(Graph& graph) : graph_(graph) {}

  // Call it after appending a term's tokens to the graph.
  void add();
  Token finish();  // a reference to the sum, or 0 if there were no terms

 private:
  Graph& graph_;
  std::size_t in_run_ = 0;
  std::vector<Token> total_;  // of the runs so far, if any
};

}  // namespace semgp::detail
