#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "trees/graph.hpp"

namespace semgp::detail {

// A graph as single nodes, each after its arguments. Functions of constants are folded, by the
// kernels themselves, and equal subexpressions are one node.
class Dag {
 public:
  struct Node {
    Op op;
    std::uint32_t operands = 0;                        // its arguments, and then its formula's v
    std::array<std::uint32_t, kMaxArity> arguments{};  // of a leaf, the first is its index
    double value = 0;                                  // of a constant
  };

  using Arguments = std::array<std::uint32_t, kMaxArity>;

  Dag() = default;
  explicit Dag(const RegisterCode& code);

  // The node of a token on these arguments. A reference stays a leaf.
  std::uint32_t make(const Token& token, Arguments arguments = {});
  Token token_of(std::uint32_t id) const;
  bool is_constant(std::uint32_t id) const { return nodes[id].op == Op::constant; }

  std::vector<Node> nodes;
  std::vector<std::uint32_t> outputs;

 private:
  std::uint32_t add(const Node& node);
  std::uint32_t& slot_of(const Node& node);
  void make_room(std::size_t count);
  void fold(Node& node) const;

  std::vector<std::uint32_t> table_;  // open addressing: a node's place plus 1, or 0
};

}  // namespace semgp::detail
