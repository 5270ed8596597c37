#include "models/expression.hpp"

#include <algorithm>
#include <optional>

#include "support/memory.hpp"
#include "trees/interpreter.hpp"

namespace semgp::detail {

struct Expression::Workspace {
  Workspace(std::size_t count, std::size_t rows)
      : interpreter(rows), storage(count * padded(rows)), registers(count) {
    prefer_huge_pages(storage.data(), count * padded(rows));
    for (std::size_t k = 0; k < count; ++k) registers[k] = storage.data() + k * padded(rows);
  }

  Interpreter interpreter;
  InputBlock inputs;
  Buffer storage;
  std::vector<double*> registers;
};

const RowPlan& Expression::row_plan() const {
  std::call_once(planned_, [this] { row_plan_ = std::make_unique<RowPlan>(code_); });
  return *row_plan_;
}

void Expression::run(Workspace& workspace) const {
  double* const* registers = workspace.registers.data();
  for (std::size_t i = 0; i < code_.destinations.size(); ++i) {
    const Statement tokens = statement(code_.graph, i);
    workspace.interpreter.run(tokens.first, tokens.last, workspace.inputs, registers, 0,
                              registers[code_.destinations[i]]);
  }
}

void Expression::evaluate(const Rows& rows, const Workers& workers, double* out) const {
  if (rows.count == 0) return;
  // Long blocks spread the cost of decoding. The cap bounds a gradient's registers, which hold
  // the value of every ancestor.
  constexpr std::size_t kLongestBlock = 512;
  constexpr std::size_t kRegisterDoubles = 1 << 23;
  const std::size_t share = std::max<std::size_t>(64, divide_up(rows.count, workers.threads()));
  const std::size_t block =
      std::min({padded(kRegisterDoubles / code_.registers + 1), kLongestBlock, share, rows.count});
  const std::size_t blocks = divide_up(rows.count, block);

  std::vector<std::optional<Workspace>> workspaces(std::min(workers.threads(), blocks));
  const double cost =
      0.2 * static_cast<double>(graph_.tokens.size()) * static_cast<double>(rows.count);
  workers.for_each(blocks, cost, [&](std::size_t index, std::size_t thread) {
    auto& workspace = workspaces[thread];
    if (!workspace) workspace.emplace(code_.registers, block);
    const std::size_t first = index * block;
    const std::size_t size = std::min(block, rows.count - first);
    workspace->inputs.move_to(rows, first, size);
    run(*workspace);
    for (std::size_t k = 0; k < outputs(); ++k) {
      const double* values = workspace->registers[code_.graph.outputs[k]];
      for (std::size_t i = 0; i < size; ++i) out[(first + i) * outputs() + k] = values[i];
    }
  });
}

}  // namespace semgp::detail
