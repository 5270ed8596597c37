#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>

#include "inputs/rows.hpp"
#include "models/row_plan.hpp"
#include "support/workers.hpp"
#include "trees/graph.hpp"

namespace semgp::detail {

// A graph, ready to run on blocks of rows or on one. In single precision each output must be
// `reference * constant + constant`, and that last line is worked out in double.
class Expression {
 public:
  explicit Expression(Graph graph, Precision precision = Precision::float64);

  const Graph& graph() const { return graph_; }
  Precision precision() const { return singles_ ? Precision::float32 : Precision::float64; }
  const RegisterCode& code() const { return code_; }
  std::size_t outputs() const { return code_.graph.outputs.size(); }
  // Made when it is first wanted, since it would slow every fit and many models never need it.
  const RowPlan& row_plan() const;

  // `out` gets the outputs of each row in turn.
  void evaluate(const Rows& rows, const Workers& workers, double* out) const;

  // Of its model's flat formula, if its maker has counted them already.
  std::optional<std::uint64_t> formula_nodes;

 private:
  struct Workspace;
  const RegisterCode& running_code() const { return singles_ ? *singles_ : code_; }
  const VectorKernels& running_kernels() const {
    return singles_ ? kernels().singles : kernels().doubles;
  }
  void run(Workspace& workspace) const;

  Graph graph_;
  RegisterCode code_;
  std::optional<RegisterCode> singles_;  // the same without those lines
  std::vector<OutputLine> lines_;
  mutable std::once_flag planned_;
  mutable std::unique_ptr<const RowPlan> row_plan_;
};

}  // namespace semgp::detail
