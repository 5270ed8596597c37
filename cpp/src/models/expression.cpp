#include "models/expression.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "trees/interpreter.hpp"

namespace semgp::detail {

struct Expression::Workspace {
  Workspace(std::size_t count, std::size_t rows)
      : interpreter(rows), storage(count * padded(rows)), registers(count) {
    for (std::size_t k = 0; k < count; ++k) registers[k] = storage.data() + k * padded(rows);
  }

  Interpreter interpreter;
  InputBlock inputs;
  Buffer storage;
  std::vector<double*> registers;
};

Expression::Expression(Graph graph) : graph_(std::move(graph)), code_(graph_.tokens) {
  const std::size_t steps = graph_.ends.size();
  std::vector<std::size_t> uses(steps);
  for (const Token& token : code_) {
    if (token.op == Op::reference) ++uses[token.index];
  }
  std::vector<std::uint32_t> idle;
  for (std::size_t step = 0; step < steps; ++step) {
    for (std::size_t i = step_start(graph_, step); i < graph_.ends[step]; ++i) {
      if (code_[i].op != Op::reference) continue;
      const std::uint32_t source = std::exchange(code_[i].index, register_of_[code_[i].index]);
      if (--uses[source] == 0) idle.push_back(register_of_[source]);
    }
    if (idle.empty()) idle.push_back(static_cast<std::uint32_t>(registers_++));
    register_of_.push_back(idle.back());
    if (uses[step] > 0) idle.pop_back();
  }
}

const double* Expression::run(Workspace& workspace) const {
  double* const* registers = workspace.registers.data();
  for (std::size_t step = 0; step < graph_.ends.size(); ++step) {
    workspace.interpreter.run(&code_[step_start(graph_, step)], code_.data() + graph_.ends[step],
                              workspace.inputs, registers, 0, registers[register_of_[step]]);
  }
  return registers[register_of_.back()];
}

void Expression::evaluate(const Rows& rows, const Workers& workers, double* out) const {
  if (rows.count == 0) return;
  // Long blocks spread the cost of decoding; the cap keeps a wide graph's registers bounded.
  constexpr std::size_t kLongestBlock = 512;
  constexpr std::size_t kRegisterDoubles = 1 << 20;
  const std::size_t share = std::max<std::size_t>(64, divide_up(rows.count, workers.threads()));
  const std::size_t block =
      std::min({padded(kRegisterDoubles / registers_ + 1), kLongestBlock, share, rows.count});
  const std::size_t blocks = divide_up(rows.count, block);

  std::vector<std::optional<Workspace>> workspaces(std::min(workers.threads(), blocks));
  const double cost = 0.2 * static_cast<double>(code_.size()) * static_cast<double>(rows.count);
  workers.for_each(blocks, cost, [&](std::size_t index, std::size_t thread) {
    auto& workspace = workspaces[thread];
    if (!workspace) workspace.emplace(registers_, block);
    const std::size_t first = index * block;
    const std::size_t size = std::min(block, rows.count - first);
    workspace->inputs.move_to(rows, first, size);
    std::copy_n(run(*workspace), size, out + first);
  });
}

}  // namespace semgp::detail
