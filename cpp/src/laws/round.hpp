#pragma once

#include <functional>

#include "laws/judge.hpp"

namespace semgp::detail::laws {

// Rounds differ, since no one plan suits every law.
struct RoundPlan {
  std::size_t rows, moves;
  double softening = 0;      // see Target
  double highest_price = 1;  // of a unit of cost in the choice of a parent, in the loss's logarithm
  double floor = 0;  // a parent gains nothing from a loss far under it, which keeps series out
  double placed_share = 0;  // of the atoms
  bool from_best = true;    // or from seeds alone
  bool real_exponents = true, shifted = false;
  bool baselines = false;  // whether it hands in a line and a power law too
  bool rough = false;      // whether it keeps only laws that stay near the target's range
  RowList left_out = {};
};

// One search on a sample of the rows, with an archive of its own. It returns the best laws at
// several prices of cost.
std::vector<Sum> run_round(const RoundPlan& plan, const std::vector<Sum>& best, Judge& judge,
                           Random random, const std::function<bool()>& abandoned);

}  // namespace semgp::detail::laws
