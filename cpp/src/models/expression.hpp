#pragma once

#include <cstddef>
#include <memory>
#include <mutex>

#include "inputs/rows.hpp"
#include "models/row_plan.hpp"
#include "support/workers.hpp"
#include "trees/graph.hpp"

namespace semgp::detail {

// A graph, ready to run on blocks of rows or on one.
class Expression {
 public:
  explicit Expression(Graph graph) : graph_(std::move(graph)), code_(schedule(graph_)) {}

  const Graph& graph() const { return graph_; }
  const RegisterCode& code() const { return code_; }
  std::size_t outputs() const { return code_.graph.outputs.size(); }
  // Made when it is first wanted, since it would slow every fit and many models never need it.
  const RowPlan& row_plan() const;

  // `out` gets the outputs of each row in turn.
  void evaluate(const Rows& rows, const Workers& workers, double* out) const;

 private:
  struct Workspace;
  void run(Workspace& workspace) const;

  Graph graph_;
  RegisterCode code_;
  mutable std::once_flag planned_;
  mutable std::unique_ptr<const RowPlan> row_plan_;
};

}  // namespace semgp::detail
