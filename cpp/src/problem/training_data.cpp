#include "problem/training_data.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "inputs/rows.hpp"
#include "support/arrays.hpp"
#include "support/bytes.hpp"
#include "support/limits.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

MatrixView as_column(VectorView values) {
  return MatrixView::row_major(values.data, values.size, 1);
}

void check_shapes(const Data& data) {
  const std::size_t rows = data.inputs.rows, columns = data.inputs.columns;
  require(rows > 0, "X has no rows");
  require(columns > 0, "X has no columns");
  require(rows <= kMaxRows && columns <= kMaxFeatures, "X may have at most ", kMaxRows,
          " rows and ", kMaxFeatures, " columns");
  require(data.target.size == rows, "X has ", rows, " rows, but y has ", data.target.size);
  for (const auto& [name, values] :
       {std::pair{"sample_weight", data.weights}, {"groups", data.groups}, {"order", data.order}}) {
    require(values.size == 0 || values.size == rows, "X has ", rows, " rows, but ", name, " has ",
            values.size);
    check_values(values, name);
  }
  require(data.feature_names.empty() || data.feature_names.size() == columns, "X has ", columns,
          " columns, but there are ", data.feature_names.size(), " feature names");
  require(data.columns.empty() || data.columns.size() == columns, "X has ", columns,
          " columns, but ", data.columns.size(), " are described");
  require(data.eval_target.size == data.eval_inputs.rows, "the eval X has ", data.eval_inputs.rows,
          " rows, but the eval y has ", data.eval_target.size);
  require(data.eval_inputs.rows == 0 || data.eval_inputs.columns == columns, "X has ", columns,
          " columns, but the eval X has ", data.eval_inputs.columns);
}

void check_contents(const Data& data, Missing missing) {
  Encoder as_given{data.inputs.columns, data.feature_names};
  as_given.columns.resize(as_given.width);
  for (std::size_t j = 0; j < as_given.width; ++j) {
    if (!data.columns.empty()) as_given.columns[j] = {data.columns[j].kind, data.columns[j].levels};
    const std::vector<std::string>& levels = as_given.columns[j].levels;
    require(std::set(levels.begin(), levels.end()).size() == levels.size(), "column ", j,
            " has two levels of one name");
  }
  // A solver's NaN is far more often a failure than a gap, so a gap must be announced.
  for (const std::size_t j : data.columns_with_gaps) {
    require(j < as_given.width, "columns_with_gaps names column ", j,
            " (counting from 0), but X has only ", as_given.width);
    as_given.columns[j].had_gaps = missing == Missing::fill;
  }
  const char* advice = missing == Missing::error
                           ? ""
                           : ". If it is a gap, list the column in Data::columns_with_gaps or, in "
                             "C and Fortran, add SEMGP_WITH_GAPS to its kind in add_column";
  check_cells(data.inputs, as_given, "X", advice);
  check_values(data.target, "y");
  check_cells(data.eval_inputs, as_given, "the eval X", advice);
  check_values(data.eval_target, "the eval y");
  for (std::size_t row = 0; row < data.weights.size; ++row) {
    require(data.weights[row] >= 0, "sample_weight is negative at row ", row, " (counting from 0)");
  }
}

}  // namespace

TrainingData::TrainingData(const Data& source, Missing missing, const Reducer& sums)
    : data(source), reducer(sums), rows(source.inputs.rows) {
  check_shapes(data);
  check_contents(data, missing);

  // A weight too small beside the largest to be told from 0 counts as 0.
  const double heaviest =
      data.weights.size ? reducer.max(*std::max_element(data.weights.begin(), data.weights.end()))
                        : 1;
  require(heaviest > 0, "sample_weight is zero for every row");
  for (std::uint32_t row = 0; row < data.weights.size; ++row) {
    if (data.weights[row] / heaviest > 0) kept.push_back(row);
  }
  if (kept.size() == rows) kept = {};
  if (!kept.empty()) rows = kept.size();
  all_rows = reducer.sum(static_cast<double>(rows));
  rows_below = static_cast<std::size_t>(reducer.sum_below(static_cast<double>(rows)));
  all_eval_rows = reducer.sum(static_cast<double>(data.eval_target.size));

  target = Buffer::zeros(rows);
  for (std::size_t i = 0; i < rows; ++i) target[i] = data.target[source_row(i)];
  eval_target = Buffer::zeros(data.eval_target.size);
  std::copy(data.eval_target.begin(), data.eval_target.end(), eval_target.data());
  if (data.weights.size) {
    row_weights = Buffer::zeros(rows);
    double total = 0;
    for (std::size_t i = 0; i < rows; ++i)
      total += row_weights[i] = data.weights[source_row(i)] / heaviest;
    total = reducer.sum(total);
    weighted = total != all_rows;
    array_of(row_weights.data(), rows) *= all_rows / total;
  }
  if (reducer.sum(static_cast<double>(data.eval_weights.size)) > 0) {
    const VectorView given = data.eval_weights;
    require(given.size == data.eval_target.size, "the eval X has ", data.eval_target.size,
            " rows, but its weights are ", given.size);
    check_values(given, "the eval weights");
    require(std::all_of(given.begin(), given.end(), [](double w) { return w >= 0; }),
            "an eval weight is negative");
    const double total = reducer.sum(std::accumulate(given.begin(), given.end(), 0.0));
    require(total > 0, "the eval weights are zero for every row");
    eval_row_weights = Buffer::zeros(given.size);
    for (std::size_t i = 0; i < given.size; ++i)
      eval_row_weights[i] = given[i] / total * all_eval_rows;
  }
  std::tie(mean, spread) = moments(target.data());
}

const Column& TrainingData::column(std::size_t j) const {
  static const Column numbers;
  return data.columns.empty() ? numbers : data.columns[j];
}

std::string TrainingData::column_name(std::size_t j) const {
  if (!data.feature_names.empty()) return text("'", data.feature_names[j], "'");
  return j < data.column_labels.size() ? data.column_labels[j] : text(j);
}

std::pair<double, double> TrainingData::moments(const double* values) const {
  const auto weight = [w = weights()](std::size_t i) { return w ? w[i] : 1.0; };
  const double origin = reducer.max(values[0]);
  double shift = 0, squares = 0;
  for (std::size_t i = 0; i < rows; ++i) shift += weight(i) * (values[i] - origin);
  const double centre = origin + reducer.sum(shift) / all_rows;
  for (std::size_t i = 0; i < rows; ++i)
    squares += weight(i) * (values[i] - centre) * (values[i] - centre);
  return {centre, all_rows > 1 ? std::sqrt(reducer.sum(squares) / (all_rows - 1)) : 0};
}

std::vector<double> TrainingData::sample(const std::function<double(std::size_t)>& cell) const {
  const auto all = static_cast<std::size_t>(all_rows);
  std::vector<double> values(std::min<std::size_t>(all, 1024));
  Random random(0, 0, 0);
  for (std::size_t k = 0; k < values.size(); ++k) {
    const std::size_t first = k * all / values.size();
    const std::size_t row =
        first + random.below((k + 1) * all / values.size() - first) - rows_below;
    if (row < rows) values[k] = cell(row);
  }
  reducer.sum_each(values);
  return values;
}

// Checkpoints hold this, so what a fit is not given must add nothing to it.
std::uint64_t TrainingData::fingerprint() const {
  std::uint64_t hash = reducer.ranks().count - 1;
  const auto add = [&](const MatrixView& part, bool described) {
    hash = scramble(hash + part.rows + 1);
    for (std::size_t row = 0; row < part.rows; ++row) {
      for (std::size_t j = 0; j < part.columns; ++j) {
        const double cell = part(row, j);
        std::uint64_t bits = bits_of_cell(cell);
        if (described && column(j).kind == ColumnKind::text &&
            cell < static_cast<double>(column(j).levels.size())) {
          bits = crc32(column(j).levels[static_cast<std::size_t>(cell)]);
        }
        hash = scramble(hash + bits);
      }
    }
  };
  add(data.inputs, true);
  add(as_column(data.target), false);
  add(as_column(data.weights), false);
  add(data.eval_inputs, true);
  add(as_column(data.eval_target), false);
  if (data.eval_weights.size > 0) add(as_column(data.eval_weights), false);
  if (data.groups.size + data.order.size > 0) {
    add(as_column(data.groups), false);
    add(as_column(data.order), false);
  }
  return hash;
}

}  // namespace semgp::detail
