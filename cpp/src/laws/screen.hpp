#pragma once

#include <utility>
#include <vector>

#include "support/buffer.hpp"

namespace semgp::detail::laws {

// Least squares for one more column beside a basis (forward selection).
class Screen {
 public:
  Screen(const double* residual, std::size_t length);
  void add(const double* column);
  // The fall in the squared residual, and the column's coefficient.
  std::pair<double, double> gain_and_step(const double* column) const;

 private:
  std::size_t length_;
  Buffer residual_;
  std::vector<Buffer> basis_;  // orthonormal
};

}  // namespace semgp::detail::laws
