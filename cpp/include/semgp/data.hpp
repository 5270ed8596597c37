#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "semgp/detail/views.hpp"

namespace semgp {

enum class Precision { float64, float32 };  ///< "double" and "single"

/// A borrowed run of numbers. Vectors, arrays, spans and Eigen's vectors of doubles convert to it,
/// but for one with a stride, or a temporary that owns its numbers.
struct VectorView {
  VectorView() = default;
  VectorView(const double* first, std::size_t count) : data(first), size(count) {}
  template <class Given, class = detail::views::IfVector<Given>>
  VectorView(Given&& values)
      : VectorView(std::data(values), static_cast<std::size_t>(std::size(values))) {}

  double operator[](std::size_t i) const { return data[i]; }
  const double* begin() const { return data; }
  const double* end() const { return data + size; }

  const double* data = nullptr;
  std::size_t size = 0;
};

/// A borrowed table. Strides count doubles, and may be negative. Eigen's matrices, arrays, maps and
/// blocks of doubles convert to it, but for a temporary that owns its numbers.
struct MatrixView {
  MatrixView() = default;
  MatrixView(const double* first, std::size_t row_count, std::size_t column_count,
             std::ptrdiff_t to_next_row, std::ptrdiff_t to_next_column)
      : data(first),
        rows(row_count),
        columns(column_count),
        row_stride(to_next_row),
        column_stride(to_next_column) {}
  template <class Given, class = detail::views::IfMatrix<Given>>
  MatrixView(Given&& table)
      : MatrixView(table.data(), static_cast<std::size_t>(table.rows()),
                   static_cast<std::size_t>(table.cols()), table.rowStride(), table.colStride()) {}
  static MatrixView row_major(const double* data, std::size_t rows, std::size_t columns) {
    return {data, rows, columns, static_cast<std::ptrdiff_t>(columns), 1};
  }
  static MatrixView column_major(const double* data, std::size_t rows, std::size_t columns) {
    return {data, rows, columns, 1, static_cast<std::ptrdiff_t>(rows)};
  }

  const double& operator()(std::size_t row, std::size_t column) const {
    return data[static_cast<std::ptrdiff_t>(row) * row_stride +
                static_cast<std::ptrdiff_t>(column) * column_stride];
  }

  const double* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::ptrdiff_t row_stride = 0;
  std::ptrdiff_t column_stride = 0;
};

/// A view of the engine's own memory, which the engine leaves alone while `owner` is held.
struct SharedMatrix {
  MatrixView view;
  std::shared_ptr<const void> owner;
};

/// What a column's numbers stand for. In every kind, a gap is NaN.
enum class ColumnKind {
  number,
  text,  ///< the place of a level in the column's list
  date,  ///< days since 1970
};

/// How the caller turned a column's cells into numbers. The model keeps it, so that Python and the
/// command line read new cells alike. The engine does not use it.
struct Reading {
  bool is_clock = false;                  ///< the numbers are times of day or durations, in days
  std::string unit = {};                  ///< that stood beside every number
  std::string date_order = {};            ///< such as "dmy"
  std::vector<std::string> formats = {};  ///< of the dates, as for strptime
  int first_year = 0;                     ///< of the century that two-digit years were put in, or 0
  /// The clock that days are counted by: a zone's name, or else the usual offsets in minutes.
  std::string zone = {};
  std::vector<int> utc_offsets = {0};
};

struct Column {
  ColumnKind kind = ColumnKind::number;
  std::vector<std::string> levels = {};  ///< of text, in UTF-8
  Reading reading = {};
};

/// What stands for a gap in new rows, beside NaN: as it is spelt, and as numbers.
struct GapCodes {
  std::vector<std::string> texts = {};
  std::vector<double> numbers = {};
};

/// What a fit learns from. The memory is the caller's, and is read only during the call.
struct Data {
  MatrixView inputs;
  VectorView target;
  VectorView weights = {};      ///< Optional. A row of weight 0 is checked, and left out.
  MatrixView eval_inputs = {};  ///< Optional rows whose error is reported, and never selected on.
  VectorView eval_target = {};
  VectorView eval_weights = {};
  std::vector<std::string> feature_names = {};  ///< Optional, UTF-8. The model keeps them.
  std::vector<Column> columns = {};  ///< Optional. Without it, every column holds numbers.
  std::vector<std::string> column_labels = {};  ///< Optional: what notices call unnamed columns.
  std::string target_name = {};                 ///< Optional.
  std::vector<std::string> classes = {};  ///< Optional: a classifier's names for 0, 1 and so on.
  std::string class_type = {};            ///< Optional: the labels' type in NumPy, such as "<i8".
  GapCodes gap_codes = {};                ///< Optional. The rows above have NaN in their place.
  /// Optional, for boosted GSGP. Early stopping holds out whole `groups` or, given an `order`,
  /// whole periods of it.
  VectorView groups = {}, order = {};
  /// The columns, from 0, in which NaN is a gap. In any other it is an error.
  std::vector<std::size_t> columns_with_gaps = {};
  /// Whether the model may number the levels in its own way, so that their order changes nothing.
  bool sorts_levels = false;
};

}  // namespace semgp
