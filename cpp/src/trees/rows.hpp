// The caller's rows, as programs see them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/kernels.hpp"
#include "semgp/data.hpp"
#include "semgp/detail/token.hpp"
#include "support/buffer.hpp"

namespace semgp::detail {

// Beyond this, squares overflow.
constexpr double kMaxMagnitude = 1e150;

// Throws, naming the place, unless every value is finite and within kMaxMagnitude.
void check_values(const MatrixView& values, const char* name);

// Borrowed rows: all of a matrix, or those that `kept` lists, scaled as they are read.
struct Rows {
  double raw(std::size_t row, std::size_t column) const {
    return matrix(kept ? kept[row] : row, column);
  }
  // Fills `out` with part of a column, and its padding with the last value.
  void read(std::size_t column, std::size_t first, std::size_t size, double* out) const;

  MatrixView matrix;
  const Scaling* scaling;
  std::size_t count;
  const std::uint32_t* kept = nullptr;
};

// A block of rows, which remembers each column that is asked for, up to a budget.
// Half of all random trees are one input, so its logistic and damping are worth keeping too.
class InputBlock {
 public:
  enum Form : std::size_t { plain, squashed, damped, kForms };
  static constexpr std::size_t kBudgetBytes = 8 << 20;

  void move_to(const Rows& rows, std::size_t first, std::size_t size) {
    if (&rows != rows_ || first != first_ || size != size_) reset(rows, first, size);
  }
  std::size_t size() const { return size_; }

  // `spare` takes the result once the budget is spent.
  const double* get(std::size_t column, Form form, const Kernels& kernels, double* spare) {
    const double* known = known_[column * kForms + form];
    return known ? known : compute(column, form, kernels, spare);
  }

 private:
  void reset(const Rows& rows, std::size_t first, std::size_t size);
  const double* compute(std::size_t column, Form form, const Kernels& kernels, double* spare);

  const Rows* rows_ = nullptr;
  std::size_t first_ = 0, size_ = 0;
  std::vector<const double*> known_;
  Buffer store_;
  std::size_t capacity_ = 0, used_ = 0;
};

}  // namespace semgp::detail
