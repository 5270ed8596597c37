// Weighted least squares of the target t on one vector p, or on p and a second, d.
#pragma once

#include <vector>

#include "problem/training_data.hpp"

namespace semgp::detail {

struct Rescaling {
  double intercept, slope;
};

struct Plane {
  double intercept, slope_of_p, slope_of_d;
};

// Sums over the training rows, with p and t taken about the target's mean.
struct Moments {
  // Without `d`, it is 0.
  static Moments of(const TrainingData& data, const double* p, const double* d = nullptr);

  // The s that minimises |p + s d - t|.
  double step() const;
  // A vector that is constant, or that the other explains, gets a slope of 0.
  Plane plane(const TrainingData& data) const;

  double p, d, pp, pd, dd, pt, dt;
};

}  // namespace semgp::detail
