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
    std::array<std::uint32_t, kMaxArity> arguments{};  // of an input, the first is the feature
    double value = 0;                                  // of a constant
  };

  explicit Dag(const RegisterCode& code);

  std::vector<Node> nodes;
  std::vector<std::uint32_t> outputs;

 private:
  std::uint32_t add(Node node);
  void fold(Node& node) const;

  std::vector<std::uint32_t> table_;  // open addressing: a node's place plus 1, or 0
};

}  // namespace semgp::detail
