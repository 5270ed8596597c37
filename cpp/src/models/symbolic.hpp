// The flat formula in SymPy's terms. One walk both counts its nodes and lists them.
#pragma once

#include <cstdint>
#include <vector>

#include "models/model_data.hpp"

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

// Of all the outputs together. A classifier's are its scores.
std::uint64_t formula_size(const ModelData& model);
SymbolicForm symbolic_form(const ModelData& model);

}  // namespace semgp::detail
