#pragma once

#include <cstdint>

#include "trees/program.hpp"

namespace semgp::detail {

constexpr std::uint64_t kHugeFormula = 1'000'000'000'000'000'000;

// The nodes of the flat formula in a preorder walk of its SymPy form, up to kHugeFormula.
// python/semgp/_export/symbolic.py builds that form, and the tests hold the two together.
std::uint64_t formula_size(const Graph& graph, bool scaled_inputs);
std::uint64_t formula_size(const Program& program, bool scaled_inputs);

}  // namespace semgp::detail
