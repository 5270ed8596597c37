// The rows that laws are fitted on.
#pragma once

#include <vector>

#include "laws/law.hpp"
#include "problem/problem.hpp"
#include "support/random.hpp"

namespace semgp::detail::laws {

using Column = std::vector<double>;

// Inputs as their logarithms and signs, since a term is exp(sum of exponent log|x|). Every vector
// is padded with its last value, but the weights, with 0.
struct Sheet {
  explicit Sheet(const std::vector<Column>& inputs);
  // With a `softening` t > 0, a row's weight is divided by hypot(1, y / t), so that small targets
  // count too. The weighted target has a norm of 1, and a loss is a share of that.
  void set_target(const Column& y, const Column& root_weights, double softening);

  std::size_t count, length;
  std::vector<Buffer> logs, signs;  // no signs for an input that is never negative
  Buffer target, weights;
};

// Up to 2048 of the training rows, and the features that may matter most.
class Table {
 public:
  Table(const Problem& problem, std::uint64_t seed);

  Sheet sample(Random& random, std::size_t count, double softening) const;
  // Rows at the corners of the inputs' ranges and between them, or of wider ranges.
  Sheet probes(bool widened) const;
  // The inputs for one round: those that are `used` or seem to matter, and a few more.
  std::vector<std::uint32_t> choose_inputs(Random& random, const std::vector<bool>& used) const;

  std::vector<std::uint32_t> features;  // of each input
  std::vector<Column> inputs;
  std::vector<std::pair<double, double>> ranges;  // over all rows
  Column target, root_weights;
  double typical_target;  // the median size

 private:
  std::vector<double> relevance_;
};

// For each value, how far rounding may have moved it, to judge by the digits of them all.
// It is 0 for values of under `fewest_digits` digits, which were set and not measured.
Column rounding_of(const Column& values, int fewest_digits);

}  // namespace semgp::detail::laws
