// Least squares for a family of laws, without starting values.
#pragma once

#include <functional>

#include "laws/judge.hpp"

namespace semgp::detail::laws {

// Unlike a law's own, one of its constants may stand in several places.
struct Family {
  std::function<Sum(const Eigen::VectorXd&)> law_at;
  std::vector<bool> linear;  // the constants in which, taken together, it is
  std::vector<std::uint32_t> inputs;
};

struct Minimum {
  Eigen::VectorXd constants;
  double loss = HUGE_VAL;
  Eigen::MatrixXd jacobian = {};
};

std::optional<Minimum> least_squares(const Family& family, const Evidence& evidence,
                                     const Target& target, Random& random,
                                     const std::function<void()>& poll);

}  // namespace semgp::detail::laws
