#include "trees/rows.hpp"

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace semgp::detail {

void check_values(const MatrixView& values, const char* name) {
  require(values.data || values.rows == 0, name, " is a null pointer");
  for (std::size_t row = 0; row < values.rows; ++row) {
    for (std::size_t column = 0; column < values.columns; ++column) {
      const double value = values(row, column);
      if (std::abs(value) <= kMaxMagnitude) continue;
      const char* fault = std::isnan(value)   ? "NaN"
                          : std::isinf(value) ? "infinity"
                                              : "a value beyond the limit of 1e150";
      fail(name, " contains ", fault, " at row ", row,
           values.columns > 1 ? text(", column ", column) : "", " (counting from 0)");
    }
  }
}

void Rows::read(std::size_t column, std::size_t first, std::size_t size, double* out) const {
  const bool scaled = !scaling->centre.empty();
  const double centre = scaled ? scaling->centre[column] : 0;
  const double factor = scaled ? scaling->factor[column] : 1;
  if (!kept && matrix.row_stride == 1) {
    const double* values = &matrix(first, column);
    for (std::size_t i = 0; i < size; ++i) out[i] = (values[i] - centre) * factor;
  } else {
    for (std::size_t i = 0; i < size; ++i) out[i] = (raw(first + i, column) - centre) * factor;
  }
  std::fill(out + size, out + padded(size), out[size - 1]);
}

void InputBlock::reset(const Rows& rows, std::size_t first, std::size_t size) {
  known_.assign(rows.matrix.columns * kForms, nullptr);
  const std::size_t wanted = std::min(known_.size() * padded(size), kBudgetBytes / sizeof(double));
  if (wanted > capacity_) {
    store_ = Buffer(wanted);
    capacity_ = wanted;
  }
  rows_ = &rows;
  first_ = first;
  size_ = size;
  used_ = 0;
}

const double* InputBlock::compute(std::size_t column, Form form, const Kernels& kernels,
                                  double* spare) {
  const double* source = form == plain ? nullptr : get(column, plain, kernels, spare);
  const std::size_t length = padded(size_);
  double* out = spare;
  if (used_ + length <= capacity_) {
    known_[column * kForms + form] = out = store_.data() + used_;
    used_ += length;
  }
  if (form == plain) {
    rows_->read(column, first_, size_, out);
  } else {
    (form == squashed ? kernels.logistic : kernels.damping)({source, 1}, out, length);
  }
  return out;
}

}  // namespace semgp::detail
