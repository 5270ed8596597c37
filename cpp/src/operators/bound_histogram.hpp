#pragma once

#include <array>
#include <cstddef>

namespace semgp::detail {

// BoundSweep for rows that lie on several ranks: each counts its own bounds on m, and the counts
// are added up. The buckets are fixed: eight to an octave, on each side of the m that changes
// nothing.
struct BoundHistogram {
  struct Scale {
    double neutral, unit;
  };

  // The arguments are BoundSweep's.
  void count(const double* values, const double* target, const double* sides, std::size_t n,
             double origin, Scale scale);
  double multiplier(Scale scale, double draw) const;

  static constexpr int kPerSide = 192;
  std::array<double, 2 * kPerSide> gains{};  // lower bounds less upper ones
};

}  // namespace semgp::detail
