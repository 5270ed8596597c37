#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/workers.hpp"
#include "trees/program.hpp"
#include "trees/rows.hpp"

namespace semgp::detail {

inline Graph single_step(Program program) {
  const std::size_t size = program.size();
  return {std::move(program), {size}};
}

inline std::size_t step_start(const Graph& graph, std::size_t step) {
  return step == 0 ? 0 : graph.ends[step - 1];
}

// A graph, ready to run. Its value is that of its last step. A step's vector is reused once
// nothing more refers to it, so memory follows the graph's width and not its size.
class Expression {
 public:
  explicit Expression(Graph graph);

  const Graph& graph() const { return graph_; }
  void evaluate(const Rows& rows, const Workers& workers, double* out) const;

 private:
  struct Workspace;
  const double* run(Workspace& workspace) const;

  Graph graph_;
  Program code_;  // the tokens, with references to registers in place of steps
  std::vector<std::uint32_t> register_of_;
  std::size_t registers_ = 0;
};

}  // namespace semgp::detail
