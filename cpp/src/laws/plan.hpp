// What each round of a generation does.
#pragma once

#include "laws/round.hpp"

namespace semgp::detail::laws {

constexpr std::size_t kRounds = 4;

// `winner` is null before there is one. `suspects` are the rows that may be outliers.
RoundPlan plan_of(std::size_t generation, std::size_t round, const Table& table,
                  const Verdict* winner, const RowList& suspects);

}  // namespace semgp::detail::laws
