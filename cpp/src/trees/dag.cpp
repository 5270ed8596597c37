#include "trees/dag.hpp"

#include <algorithm>

#include "kernels/kernels.hpp"
#include "support/buffer.hpp"
#include "support/random.hpp"
#include "trees/formula.hpp"

namespace semgp::detail {

Dag::Dag(const RegisterCode& code) {
  std::size_t slots = 16;
  while (slots < 2 * code.graph.tokens.size() + 2) slots *= 2;
  table_.resize(slots);
  std::vector<std::uint32_t> stack, registers(code.registers);
  for (std::size_t i = 0; i < code.destinations.size(); ++i) {
    for (const Token& token : statement(code.graph, i)) {
      if (token.op == Op::reference) {
        stack.push_back(registers[token.index]);
      } else if (token.op == Op::input) {
        stack.push_back(add({Op::input, 0, {token.index}}));
      } else if (token.op == Op::constant) {
        stack.push_back(add({Op::constant, 0, {}, token.value}));
      } else {
        if (has_own_number(token.op)) stack.push_back(add({Op::constant, 0, {}, token.value}));
        Node node{token.op, static_cast<std::uint32_t>(arity(token.op) + has_own_number(token.op))};
        std::copy(stack.end() - node.operands, stack.end(), node.arguments.begin());
        stack.resize(stack.size() - node.operands);
        fold(node);
        stack.push_back(add(node));
      }
    }
    registers[code.destinations[i]] = stack.back();
    stack.clear();
  }
  for (const std::size_t output : code.graph.outputs) outputs.push_back(registers[output]);
  table_ = {};
}

void Dag::fold(Node& node) const {
  constexpr std::size_t kLine = padded(1);
  alignas(kLineBytes) double lines[kMaxArity + 1][kLine];
  Operand operands[kMaxArity];
  for (std::size_t k = 0; k < node.operands; ++k) {
    if (nodes[node.arguments[k]].op != Op::constant) return;
    std::fill_n(lines[k], kLine, nodes[node.arguments[k]].value);
    operands[k] = {lines[k], 0};
  }
  kernels().doubles.primitives[code_of(node.op)](operands, lines[kMaxArity], kLine);
  node = {Op::constant, 0, {}, lines[kMaxArity][0]};
}

std::uint32_t Dag::add(Node node) {
  std::uint64_t hash = scramble(bits_of(node.value) + code_of(node.op));
  for (const std::uint32_t argument : node.arguments) hash = (hash + argument) * 0x9e3779b97f4a7c15;
  for (hash = scramble(hash);; ++hash) {
    std::uint32_t& slot = table_[hash & (table_.size() - 1)];
    if (slot == 0) {
      nodes.push_back(node);
      slot = static_cast<std::uint32_t>(nodes.size());
    }
    const Node& other = nodes[slot - 1];
    if (other.op == node.op && other.arguments == node.arguments &&
        bits_of(other.value) == bits_of(node.value)) {
      return slot - 1;
    }
  }
}

}  // namespace semgp::detail
