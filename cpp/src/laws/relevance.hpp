#pragma once

#include "laws/sheet.hpp"

namespace semgp::detail::laws {

// Each input's chi-square in an additive model of cubics in the ranks, fitted by backfitting: the
// larger of those for the ranks of y and of |y|.
std::vector<double> relevance_of(const std::vector<Column>& inputs, Column y);

}  // namespace semgp::detail::laws
