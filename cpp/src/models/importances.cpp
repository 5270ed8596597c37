// Each column's total effect (Sobol' 2001, by Jansen's 1999 estimator): the mean squared change in
// the scores when that column alone is drawn again. Rows are drawn from the columns' profiles, so
// no data is needed, and columns count as independent.
#include <algorithm>
#include <cmath>

#include "models/model_data.hpp"
#include "support/float_environment.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace semgp {

using namespace detail;

namespace {

// Each quantile of the profile equally often, in a random order.
void draw_column(const ColumnEncoding& column, Random random, double* out, std::size_t rows) {
  const std::vector<double>& profile = column.profile;
  for (std::size_t i = 0; i < rows; ++i) {
    out[i] = profile.empty() ? std::max(column.fill, 0.0) : profile[i % profile.size()];
    std::swap(out[i], out[random.below(i + 1)]);
  }
}

}  // namespace

std::vector<double> Inspect::typical_rows(const Model& model, std::size_t count) {
  const Encoder& source = encoder(model);
  require(!source.columns.empty(), "the model holds nothing about its training rows: fit it again");
  std::vector<double> cells(count * source.width);
  for (std::size_t j = 0; j < source.width; ++j)
    draw_column(source.column(j), Random(0, 0, j), &cells[j * count], count);
  return cells;
}

std::vector<double> Model::importances(std::size_t threads) const {
  const DefaultFloatEnvironment environment;
  const Encoder& encoder = data_->encoder;
  const std::vector<std::size_t> used = used_features();
  const std::size_t rows = used.size() <= 32 ? 512 : used.size() <= 256 ? 128 : 32;
  std::vector<double> cells = Inspect::typical_rows(*this, rows);
  std::vector<double> before(rows * data_->outputs()), after = before;
  const MatrixView matrix = MatrixView::column_major(cells.data(), rows, encoder.width);
  const auto draw = [&](std::size_t j, std::uint64_t round) {
    draw_column(encoder.column(j), Random(0, round, j), &cells[j * rows], rows);
  };
  score_rows(*data_, matrix, threads, before.data());

  std::vector<double> shares(encoder.width);
  double total = 0;
  for (const std::size_t j : used) {
    draw(j, 1);
    score_rows(*data_, matrix, threads, after.data());
    draw(j, 0);
    for (std::size_t i = 0; i < after.size(); ++i) {
      const double change = (after[i] - before[i]) * (after[i] - before[i]);
      shares[j] += std::isfinite(change) ? change : 0;
    }
    total += shares[j];
  }
  for (double& share : shares) share = total > 0 ? share / total : 0;
  return shares;
}

}  // namespace semgp
