// The flat formula in SymPy's terms. One walk both counts its nodes and lists them.
#pragma once

#include <cstdint>
#include <vector>

#include "semgp/detail/inspect.hpp"
#include "trees/graph.hpp"

namespace semgp::detail {

constexpr std::uint64_t kHugeFormula = 1'000'000'000'000'000'000;

// What the count needs to know of a subexpression.
struct Subformula {
  enum Head : std::uint8_t { number, sum, product, other };

  std::uint64_t nodes = 1;  // in a preorder walk, up to kHugeFormula
  Head head = other;
  std::uint32_t place = 0;  // in the list, if one is kept
  double value = 0;         // of a number
};

// Reference k stands for references[k].
Subformula measure_formula(const Program& program, const Encoder& encoder,
                           const Subformula* references = nullptr);

// Of all the outputs together. A classifier's are its scores, so only exp counts as a link.
std::uint64_t formula_size(const Graph& graph, const Encoder& encoder, Link link);
SymbolicForm symbolic_form(const Graph& graph, const Encoder& encoder, Link link);

}  // namespace semgp::detail
