#include "problem/least_squares.hpp"

#include <cmath>

namespace semgp::detail {

Moments Moments::of(const TrainingData& data, const double* values, const double* direction) {
  const double* weights = data.weights();
  Moments m{};
  for (std::size_t i = 0; i < data.rows; ++i) {
    const double w = weights ? weights[i] : 1, ti = data.target[i] - data.mean;
    const double pi = values[i] - data.mean, di = direction ? direction[i] : 0;
    m.p += w * pi, m.pp += w * pi * pi, m.pt += w * pi * ti;
    m.d += w * di, m.dd += w * di * di, m.dt += w * di * ti, m.pd += w * pi * di;
  }
  return m;
}

double Moments::step() const {
  const double found = (dt - pd) / dd;
  return std::isfinite(found) ? found : 0;
}

// The normal equations of the centred vectors. t's sum is 0, so pt and dt need no centring.
Plane Moments::plane(const TrainingData& data) const {
  constexpr double kLost = 1e-10;  // of a sum of squares, below which what is left is rounding
  const double n = data.all_rows;
  const double spp = pp - p * p / n, spd = pd - p * d / n, sdd = dd - d * d / n;
  const double by_p = spp > kLost * pp ? 1 / spp : 0, rest = sdd - spd * spd * by_p;
  const double of_d = rest > kLost * dd ? (dt - spd * by_p * pt) / rest : 0;
  const double of_p = (pt - of_d * spd) * by_p;
  const double intercept = data.mean - of_p * (data.mean + p / n) - of_d * d / n;
  return std::isfinite(intercept) ? Plane{intercept, of_p, of_d} : Plane{0, 1, 0};
}

}  // namespace semgp::detail
