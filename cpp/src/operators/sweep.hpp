#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/buffer.hpp"

namespace semgp::detail {

// Algorithms 1 and 2 of Oliveira, Otero and Pappa 2016. It keeps its scratch between calls.
class BoundSweep {
 public:
  // The m that puts m (values - origin) + origin on the emptier side of the target in the most
  // rows. `sides` is the count above the target less the count below; `draw` is in (0, 1).
  // The vectors are aligned and padded. If no row bounds m, it is `unbounded`.
  double multiplier(const double* values, const double* target, const double* sides, std::size_t n,
                    double origin, double draw, double unbounded = 1);

 private:
  void collect_candidates(std::size_t n);
  double sweep(double draw);

  std::size_t capacity_ = 0;
  Buffer bounds_;
  AlignedArray<std::int32_t> codes_;
  std::vector<double> lower_, upper_;  // each row bounds m from below or from above
};

}  // namespace semgp::detail
