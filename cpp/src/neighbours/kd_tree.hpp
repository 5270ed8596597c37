#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "neighbours/nearest.hpp"

namespace semgp::detail {

class KdTree {
 public:
  static bool available();

  // `points` is row-major. Null in a build without nanoflann.
  static std::unique_ptr<KdTree> build(const std::vector<double>& points, std::size_t columns);

  virtual ~KdTree() = default;

  // Returns how many rows it had to measure.
  virtual std::size_t search(const double* query, Nearest& nearest) const = 0;
};

}  // namespace semgp::detail
