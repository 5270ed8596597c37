#include "operators/bound_histogram.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace semgp::detail {
namespace {

constexpr double kFinest = 0x1p-10;  // of the unit

// The m at a place among the buckets: the inverse of `count`'s reading of a float's leading bits.
double bound_at(double place, BoundHistogram::Scale scale) {
  const double eighths = std::abs(place - BoundHistogram::kPerSide),
               octave = std::floor(eighths / 8);
  const double size = std::exp2(octave) * (1 + eighths / 8 - octave) - 1;
  return scale.neutral +
         std::copysign(size * kFinest * scale.unit, place - BoundHistogram::kPerSide);
}

}  // namespace

void BoundHistogram::count(const double* values, const double* target, const double* sides,
                           std::size_t n, double origin, Scale scale) {
  const double density = 1 / (kFinest * scale.unit);
  for (std::size_t i = 0; i < n; ++i) {
    const double value = values[i] - origin;
    const double z = ((target[i] - origin) / value - scale.neutral) * density;
    if (sides[i] == 0 || !std::isfinite(z)) continue;
    const auto size = static_cast<float>(std::min(1 + std::abs(z), 0x1p24 - 1));
    std::int32_t bits;
    std::memcpy(&bits, &size, sizeof bits);
    const int eighths = (bits >> 20) - (127 << 3), below = -(z < 0);
    gains[static_cast<std::size_t>(kPerSide + (eighths ^ below))] += 1 - 2 * (sides[i] * value > 0);
  }
}

// The first run of edges with the best score is the interval. An open end stops a bucket out.
double BoundHistogram::multiplier(Scale scale, double draw) const {
  std::size_t from = 0;
  double score = 0, best = 0;
  for (std::size_t b = 0; b < gains.size(); ++b) {
    if ((score += gains[b]) > best) best = score, from = b + 1;
  }
  std::size_t to = from;
  while (to < gains.size() && gains[to] == 0) ++to;
  if (from == 0 && to == gains.size()) return scale.neutral;
  const double low = from == 0 ? static_cast<double>(to) - 1 : static_cast<double>(from) - 0.5;
  const double high =
      to == gains.size() ? static_cast<double>(from) + 1 : static_cast<double>(to) + 0.5;
  return bound_at(low, scale) + draw * (bound_at(high, scale) - bound_at(low, scale));
}

}  // namespace semgp::detail
