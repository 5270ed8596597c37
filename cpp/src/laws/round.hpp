#pragma once

#include <functional>

#include "laws/fitter.hpp"

namespace semgp::detail::laws {

// Under this loss a law is exact to double precision. At 1e-18, series pass for laws.
constexpr double kExactLoss = 1e-25;

struct RoundPlan {
  std::size_t rows, moves;
  bool from_best;  // or from seeds alone
  bool real_exponents;
  double floor;  // a parent gains nothing from a loss far under it, which keeps series out
  bool fine;     // it weighs rows alike, and prices cost low
};

struct RoundSetting {
  const Table& table;
  const Grammar& grammar;
  const std::vector<Sum>& best;
  std::function<bool(const Sum&)> admits;  // to the archive
  std::function<bool()> abandoned;
};

// One search on a sample of the rows, with an archive of its own. It returns the best laws at
// several prices of cost.
std::vector<Sum> run_round(const RoundSetting& setting, const RoundPlan& plan, Random random);

}  // namespace semgp::detail::laws
