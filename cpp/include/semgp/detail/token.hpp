// Not part of the interface: shared by the engine and its bindings, and free to change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace semgp::detail {

// The numbers are written to files (docs/formats.md), so they never change.
enum class Op : std::uint8_t {
  constant = 0,   // value
  input = 1,      // column `index`
  reference = 2,  // a result made before: a parent, a pooled tree or a step of a model
  add = 3,
  subtract = 4,
  multiply = 5,
  divide = 6,    // a / b, or 1 where b is 0
  aq = 7,        // a / sqrt(1 + b^2)
  logistic = 8,  // 1 / (1 + exp(-a))
  tanh = 9,
  bump = 10,   // 1 / (1 + |a|)
  gate = 11,   // 1/2 + aq(a, a) / 2
  blend = 12,  // c a + (1 - c) b
  nudge = 13,  // a + value (b - c)
  noise = 14,  // a + U[-value, value] for each row, seeded by `index`; never saved
};

struct Token {
  Op op = Op::constant;
  std::uint32_t index = 0;
  double value = 0;
};

// An expression in postfix order. Trees, offspring and the steps of a model are all programs.
using Program = std::vector<Token>;

// Programs laid end to end. Each may refer to the steps before it.
struct Graph {
  Program tokens;
  std::vector<std::size_t> ends;
};

// Programs see column j as (x - centre[j]) * factor[j]. Both are empty for raw inputs.
struct Scaling {
  std::vector<double> centre;
  std::vector<double> factor;
};

}  // namespace semgp::detail
