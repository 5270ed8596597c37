#include "models/weighted_sums.hpp"

#include <algorithm>

#include "models/expression.hpp"

namespace semgp::detail {

// A tree's weight is what an output gains when that tree alone goes from 0 to a probe's value.
Graph as_weighted_sums(const Graph& graph, const Workers& workers) {
  constexpr double kProbe = 0x1p200;  // so large that no intercept rounds a weight
  Graph sums, mixing;
  for (std::size_t i = 0; i < graph.ends.size(); ++i) {
    const Statement tokens = statement(graph, i);
    const Program program(tokens.first, tokens.last);
    const bool is_tree = std::none_of(tokens.first, tokens.last,
                                      [](const Token& token) { return token.op == Op::reference; });
    add_statement(mixing, is_tree ? Program{input(add_statement(sums, program).index)} : program);
  }
  mixing.outputs = outputs_of(graph);
  const std::size_t trees = sums.ends.size(), outputs = mixing.outputs.size();

  std::vector<double> probes((trees + 1) * trees), values((trees + 1) * outputs);
  for (std::size_t j = 0; j < trees; ++j) probes[j * trees + j] = kProbe;
  const Encoder plain{trees};
  Expression(std::move(mixing))
      .evaluate({MatrixView::row_major(probes.data(), trees + 1, trees), &plain, trees + 1},
                workers, values.data());

  for (std::size_t k = 0; k < outputs; ++k) {
    const double intercept = values[trees * outputs + k];
    Summation sum(sums);
    for (std::size_t j = 0; j < trees; ++j) {
      const double weight = (values[j * outputs + k] - intercept) / kProbe;
      if (weight == 0) continue;
      append(sums.tokens, {reference(j), constant(weight), {Op::multiply}});
      sum.add();
    }
    Program total{sum.finish()};
    if (intercept != 0) append(total, {constant(intercept), {Op::add}});
    sums.outputs.push_back(add_statement(sums, total).index);
  }
  return sums;
}

}  // namespace semgp::detail
