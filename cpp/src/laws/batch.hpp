// Rows in the form in which laws are evaluated and fitted.
#pragma once

#include "laws/law.hpp"
#include "support/buffer.hpp"

namespace semgp::detail::laws {

using Doubles = std::vector<double>;

// Inputs with their logarithms and signs, since a term is exp(sum of exponent log|x|). Every vector
// is padded with its last value. An input after the first may be empty, if no law reads it.
struct Batch {
  explicit Batch(const std::vector<Doubles>& inputs);

  std::size_t count, length;
  std::vector<Buffer> values, logs, signs;  // no signs for an input that is never negative
  // A tiny number stands in for 0 in `logs`, and another here. None for an input that is never 0.
  std::vector<Buffer> other_logs;
};

// A count y is taken to have the variance y + 1/6, which holds at 0 too (Nelder and Pregibon 1987).
constexpr double kCountOffset = 1.0 / 6;

// What a law f should give. A row's residual is w (y - f); on a log scale, w y log(y / f); and for
// counts, w sqrt(y + 1/6) times Poisson's deviance residual, +-sqrt(2 (y log(y / f) - y + f)).
// The weights are scaled so that a loss, the sum of the squared residuals, is a share of the whole.
struct Target {
  // With a `softening` t > 0, a row's weight is divided by hypot(1, y / t), so that small targets
  // count too.
  Target(Doubles y, Doubles root_weights, double softening = 0);
  // Of a residual, after a fit of some constants. An outlier counts as one.
  double noise_variance(double loss, std::size_t constants) const;

  Doubles values, weights;
  double softening;
  double exact_loss;          // under it, a law is exact to double precision
  double variance;            // the loss of the best constant
  double rounding_loss = 0;   // a law gains nothing under it, unless it is exact to the bit
  double least_variance = 0;  // of a residual, by the error bars or by Poisson's law
  bool log_scale = false, counts = false;
};

// `least` is the least size of a target but 0.
Target target_under(Noise noise, const Doubles& y, Doubles root_weights, double least);

}  // namespace semgp::detail::laws
