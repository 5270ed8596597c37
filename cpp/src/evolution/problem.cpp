#include "evolution/problem.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "support/random.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

MatrixView as_column(VectorView values) {
  return MatrixView::row_major(values.data, values.size, 1);
}

void check(const Data& data) {
  const std::size_t rows = data.inputs.rows, columns = data.inputs.columns;
  require(rows > 0, "X has no rows");
  require(columns > 0, "X has no columns");
  require(rows <= kMaxRows && columns <= kMaxFeatures, "X may have at most ", kMaxRows,
          " rows and ", kMaxFeatures, " columns");
  require(data.target.size == rows, "X has ", rows, " rows, but y has ", data.target.size);
  require(data.weights.size == 0 || data.weights.size == rows, "X has ", rows,
          " rows, but sample_weight has ", data.weights.size);
  require(data.feature_names.empty() || data.feature_names.size() == columns, "X has ", columns,
          " columns, but there are ", data.feature_names.size(), " feature names");
  require(data.eval_target.size == data.eval_inputs.rows, "the eval X has ", data.eval_inputs.rows,
          " rows, but the eval y has ", data.eval_target.size);
  require(data.eval_inputs.rows == 0 || data.eval_inputs.columns == columns, "X has ", columns,
          " columns, but the eval X has ", data.eval_inputs.columns);
  check_values(data.inputs, "X");
  check_values(as_column(data.target), "y");
  check_values(as_column(data.weights), "sample_weight");
  check_values(data.eval_inputs, "the eval X");
  check_values(as_column(data.eval_target), "the eval y");
  for (std::size_t row = 0; row < data.weights.size; ++row) {
    require(data.weights[row] >= 0, "sample_weight is negative at row ", row, " (counting from 0)");
  }
}

// The weighted mean and sample standard deviation. A constant gives itself and exactly 0.
std::pair<double, double> moments(const double* values, const double* weights, std::size_t n) {
  const auto weight = [weights](std::size_t i) { return weights ? weights[i] : 1.0; };
  double shift = 0, squares = 0;
  for (std::size_t i = 0; i < n; ++i) shift += weight(i) * (values[i] - values[0]);
  const double mean = values[0] + shift / static_cast<double>(n);
  for (std::size_t i = 0; i < n; ++i)
    squares += weight(i) * (values[i] - mean) * (values[i] - mean);
  return {mean, n > 1 ? std::sqrt(squares / static_cast<double>(n - 1)) : 0};
}

}  // namespace

Problem::Problem(const Data& source, bool scale, Metric error_metric)
    : data(source), metric(error_metric), scaled(scale) {
  check(data);
  train = {data.inputs, &scaling, data.inputs.rows};
  eval = {data.eval_inputs, &scaling, data.eval_inputs.rows};

  // A weight too small beside the largest to be told from 0 counts as 0.
  const double heaviest =
      data.weights.size ? *std::max_element(data.weights.begin(), data.weights.end()) : 1;
  require(heaviest > 0, "sample_weight is zero for every row");
  const auto weight_of = [&](std::size_t row) { return data.weights[row] / heaviest; };
  for (std::uint32_t row = 0; row < data.weights.size; ++row) {
    if (weight_of(row) > 0) kept.push_back(row);
  }
  if (kept.size() == train.count) kept = {};
  if (!kept.empty()) train = {data.inputs, &scaling, kept.size(), kept.data()};

  const std::size_t n = train.count;
  const auto row_of = [&](std::size_t i) { return kept.empty() ? i : kept[i]; };
  target = Buffer::zeros(n);
  for (std::size_t i = 0; i < n; ++i) target[i] = data.target[row_of(i)];
  eval_target = Buffer::zeros(eval.count);
  std::copy(data.eval_target.begin(), data.eval_target.end(), eval_target.data());
  if (data.weights.size) {
    row_weights = Buffer::zeros(n);
    double total = 0;
    for (std::size_t i = 0; i < n; ++i) total += row_weights[i] = weight_of(row_of(i));
    weighted = total != static_cast<double>(n);
    for (std::size_t i = 0; i < n; ++i) row_weights[i] *= static_cast<double>(n) / total;
  }

  std::tie(mean, spread) = moments(target.data(), weights(), n);
  if (!scale) return;
  Scaling found;
  Buffer column(n);
  for (std::size_t j = 0; j < features(); ++j) {
    train.read(j, 0, n, column.data());
    const auto [centre, deviation] = moments(column.data(), weights(), n);
    found.centre.push_back(std::clamp(centre, -kMaxMagnitude, kMaxMagnitude));
    found.factor.push_back(deviation > 0 ? 1 / deviation : 0);
  }
  scaling = std::move(found);
}

double Problem::error_from(double loss, double weight) const {
  if (!std::isfinite(loss)) return std::numeric_limits<double>::infinity();
  return metric == Metric::rmse ? std::sqrt(loss / weight) : loss / weight;
}

Kernels::Loss Problem::loss() const {
  return metric == Metric::rmse ? kernels().squared_error : kernels().absolute_error;
}

double Problem::train_error(const double* values) const {
  return error_from(loss()(values, target.data(), weights(), train.count),
                    static_cast<double>(train.count));
}

double Problem::eval_error(const double* values) const {
  return error_from(loss()(values, eval_target.data(), nullptr, eval.count),
                    static_cast<double>(eval.count));
}

ModelData Problem::model_frame() const {
  ModelData model;
  model.features = features();
  model.feature_names = data.feature_names;
  model.scaling = scaling;
  return model;
}

std::uint64_t Problem::fingerprint() const {
  std::uint64_t hash = 0;
  for (const MatrixView& part : {data.inputs, as_column(data.target), as_column(data.weights),
                                 data.eval_inputs, as_column(data.eval_target)}) {
    hash = scramble(hash + part.rows + 1);
    for (std::size_t row = 0; row < part.rows; ++row) {
      for (std::size_t column = 0; column < part.columns; ++column) {
        std::uint64_t bits;
        std::memcpy(&bits, &part(row, column), sizeof bits);
        hash = scramble(hash + bits);
      }
    }
  }
  return hash;
}

}  // namespace semgp::detail
