// Rows in the form in which laws are evaluated and fitted.
#pragma once

#include <vector>

#include "laws/law.hpp"
#include "support/buffer.hpp"

namespace semgp::detail::laws {

using Column = std::vector<double>;

// Inputs with their logarithms and signs, since a term is exp(sum of exponent log|x|). Every vector
// is padded with its last value.
struct Sheet {
  explicit Sheet(const std::vector<Column>& inputs);

  std::size_t count, length;
  std::vector<Buffer> values, logs, signs;  // no signs for an input that is never negative
};

// What a law f should give. A row's residual is w (y - f) or, on a log scale, w y log(y / f).
// The weights are scaled so that a loss, the sum of the squared residuals, is a share of the whole.
struct Target {
  // With a `softening` t > 0, a row's weight is divided by hypot(1, y / t), so that small targets
  // count too.
  Target(Column y, Column root_weights, double softening = 0);

  Column values, weights;
  double softening;
  double exact_loss;         // under it, a law is exact to double precision
  double variance;           // the loss of the best constant
  double rounding_loss = 0;  // a law gains nothing under it, unless it is exact to the bit
  bool log_scale = false;
};

}  // namespace semgp::detail::laws
