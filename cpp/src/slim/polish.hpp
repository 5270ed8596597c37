#pragma once

#include "evolution/method.hpp"
#include "problem/marquardt.hpp"
#include "slim/blocks.hpp"

namespace semgp::detail {

// Fits every weight of a sum of blocks together, where annealing moves one at a time. Each sum,
// block or Jacobian that it works out on its rows counts as an evaluation of the run.
class Polisher {
 public:
  Polisher(const Context& context, const BlockSpace& space);

  std::size_t rows() const { return rows_.count; }
  double mean() const { return problem_.mean; }  // of the target
  static std::size_t weights_in(const std::vector<Block>& blocks);

  // Each of these leaves the sum's loss as it is on the polisher's rows.
  // `prior` weighs the squares of the factors' weights, in variances of the residual. Returns the
  // damping for the steps to come.
  double polish(FittedSum& sum, int iterations, double damping, double prior);
  // For a formula of a few blocks, whose weights need next to no prior.
  void polish_small(FittedSum& sum) { polish(sum, 30, 1, 0.01); }
  // Adds the best of some random dense blocks on the residual.
  void grow(FittedSum& sum, const std::vector<std::uint32_t>& columns, std::size_t factors,
            Random& random);
  // Drops the inputs and blocks that are worth less than their price, even with no other refitted.
  void prune(FittedSum& sum);

 private:
  // The weighted residual, in units of the target's spread. Returns its squares.
  double measure(const FittedSum& sum, double* residual);
  void differentiate(const FittedSum& sum);

  const Problem& problem_;
  const BlockSpace& space_;
  const Workers& workers_;
  std::uint64_t& evaluations_;
  SlimRows rows_;
  Buffer target_, root_weights_, residual_, values_, scratch_;
  Buffer jacobian_;
  std::size_t jacobian_room_ = 0;
};

}  // namespace semgp::detail
