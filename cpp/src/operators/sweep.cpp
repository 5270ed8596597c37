#include "operators/sweep.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "kernels/kernels.hpp"

namespace semgp::detail {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::size_t kBuckets = kBoundBuckets;

// Buckets over twice the middle range of a few rows' bounds. Any scale is correct; a good one is
// fast.
BoundScale scale_for(const double* values, const double* target, std::size_t n, double origin) {
  std::array<double, 16> sample;
  for (std::size_t k = 0; k < sample.size(); ++k) {
    const std::size_t row = k * n / sample.size();
    const double bound = (target[row] - origin) / (values[row] - origin);
    sample[k] = std::isfinite(bound) ? bound : 1;
  }
  std::sort(sample.begin(), sample.end());
  const double width = sample[sample.size() - 2] - sample[1];
  const double density = kBuckets / (2 * width);
  return {origin, sample[1] - width / 2, std::isfinite(density) ? density : 1};
}

}  // namespace

double BoundSweep::multiplier(const double* values, const double* target, const double* sides,
                              std::size_t n, double origin, double draw, double unbounded) {
  if (n > capacity_) {
    bounds_ = Buffer(n);
    codes_ = AlignedArray<std::int32_t>(n);
    capacity_ = n;
  }
  kernels().bounds(values, target, sides, scale_for(values, target, n, origin), bounds_.data(),
                   codes_.data(), n);
  collect_candidates(n);
  return lower_.empty() && upper_.empty() ? unbounded : sweep(draw);
}

// Sorting would be most of the cost, so only the bounds that can border the best interval are kept.
// Crossing a lower bound gains one inequality and crossing an upper bound loses one. So the score
// is known between buckets, and inside one it rises by at most that bucket's lower bounds.
void BoundSweep::collect_candidates(std::size_t n) {
  const std::int32_t* codes = codes_.data();
  std::array<std::int32_t, 2 * kBuckets + 1> counts{};
  for (std::size_t i = 0; i < n; ++i) ++counts[static_cast<std::size_t>(codes[i])];

  std::array<std::int32_t, kBuckets> ceiling;
  std::int32_t score = 0, reached = 0;
  for (std::size_t b = 0; b < kBuckets; ++b) {
    ceiling[b] = score + counts[2 * b];
    score = ceiling[b] - counts[2 * b + 1];
    reached = std::max(reached, score);
  }
  // The buckets of both ends of the best interval reach its score, so they are in the span.
  std::size_t first = 0, last = kBuckets - 1;
  while (ceiling[first] < reached) ++first;
  while (ceiling[last] < reached) --last;
  lower_.clear();
  upper_.clear();
  for (std::size_t i = 0; i < n; ++i) {
    if (static_cast<std::size_t>(codes[i] >> 1) - first > last - first) continue;
    (codes[i] & 1 ? upper_ : lower_).push_back(bounds_[i]);
  }
}

double BoundSweep::sweep(double draw) {
  std::sort(lower_.begin(), lower_.end());
  std::sort(upper_.begin(), upper_.end());
  lower_.push_back(kInfinity);
  upper_.push_back(kInfinity);

  // Equal bounds are crossed together: no m lies strictly between them.
  std::size_t gained = 0, lost = 0;
  std::ptrdiff_t most = 0;
  double bound = std::min(lower_[0], upper_[0]);
  double from = -kInfinity, to = bound;
  while (bound < kInfinity) {
    while (lower_[gained] == bound) ++gained;
    while (upper_[lost] == bound) ++lost;
    const double next = std::min(lower_[gained], upper_[lost]);
    if (const auto score = static_cast<std::ptrdiff_t>(gained - lost); score > most) {
      most = score;
      from = bound;
      to = next;
    }
    bound = next;
  }
  if (from == -kInfinity) return to - 1;
  if (to == kInfinity) return from + 1;
  return from + draw * (to - from);
}

}  // namespace semgp::detail
