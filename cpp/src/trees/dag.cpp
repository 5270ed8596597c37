#include "trees/dag.hpp"

#include <algorithm>

#include "kernels/kernels.hpp"
#include "support/buffer.hpp"
#include "support/random.hpp"
#include "trees/formula.hpp"

namespace semgp::detail {

Dag::Dag(const RegisterCode& code) {
  make_room(code.graph.tokens.size());
  std::vector<std::uint32_t> stack, registers(code.registers);
  for (std::size_t i = 0; i < code.destinations.size(); ++i) {
    for (const Token& token : statement(code.graph, i)) {
      Arguments arguments{};
      for (std::size_t k = arity(token.op); k-- > 0; stack.pop_back()) arguments[k] = stack.back();
      stack.push_back(token.op == Op::reference ? registers[token.index] : make(token, arguments));
    }
    registers[code.destinations[i]] = stack.back();
    stack.clear();
  }
  for (const std::size_t output : code.graph.outputs) outputs.push_back(registers[output]);
  table_ = {};
}

std::uint32_t Dag::make(const Token& token, Arguments arguments) {
  if (token.op == Op::constant) return add({Op::constant, 0, {}, token.value});
  if (arity(token.op) == 0) return add({token.op, 0, {token.index}});
  Node node{token.op, static_cast<std::uint32_t>(arity(token.op)), arguments};
  if (has_own_number(token.op)) node.arguments[node.operands++] = make(constant(token.value));
  fold(node);
  return add(node);
}

Token Dag::token_of(std::uint32_t id) const {
  const Node& node = nodes[id];
  if (node.operands == 0) return {node.op, node.arguments[0], node.value};
  return {node.op, 0, has_own_number(node.op) ? nodes[node.arguments[arity(node.op)]].value : 0};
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

std::uint32_t& Dag::slot_of(const Node& node) {
  std::uint64_t hash = scramble(bits_of(node.value) + code_of(node.op));
  for (const std::uint32_t argument : node.arguments) hash = (hash + argument) * 0x9e3779b97f4a7c15;
  for (hash = scramble(hash);; ++hash) {
    std::uint32_t& slot = table_[hash & (table_.size() - 1)];
    if (slot == 0) return slot;
    const Node& other = nodes[slot - 1];
    if (other.op == node.op && other.arguments == node.arguments &&
        bits_of(other.value) == bits_of(node.value)) {
      return slot;
    }
  }
}

// The table is kept at most half full.
void Dag::make_room(std::size_t count) {
  if (2 * count < table_.size()) return;
  std::size_t slots = 128;
  while (slots <= 2 * count) slots *= 2;
  table_.assign(slots, 0);
  for (std::uint32_t id = 0; id < nodes.size(); ++id) slot_of(nodes[id]) = id + 1;
}

std::uint32_t Dag::add(const Node& node) {
  make_room(nodes.size() + 1);
  std::uint32_t& slot = slot_of(node);
  if (slot == 0) {
    nodes.push_back(node);
    slot = static_cast<std::uint32_t>(nodes.size());
  }
  return slot - 1;
}

}  // namespace semgp::detail
