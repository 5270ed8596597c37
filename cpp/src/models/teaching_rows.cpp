#include "models/teaching_rows.hpp"

#include <algorithm>
#include <cmath>

#include "neighbours/index.hpp"
#include "support/random.hpp"

namespace semgp::detail {
namespace {

constexpr std::size_t kMostRows = 4400, kRowsPerTest = 11, kFewestTests = 5;
// Mixtures of two rows keep the copy from fitting the given rows alone. Most are of neighbours, as
// new rows are. The others reach the holes between groups of rows. They move only a few
// cells, since terms are wasted on rows that break all ties between the columns.
constexpr std::size_t kMixtures = 3300, kNeighbours = 7;
constexpr double kFarMixtures = 0.3, kFarCells = 2;
// A few test rows can all be lucky, so fresh mixtures join them, with the weight of some more.
constexpr std::size_t kTestMixtures = 1000;
constexpr double kRowsOfTestMixtures = 10;
// Given rows with a cell that they lack.
constexpr std::size_t kRowsPerLack = 16, kMostLackingRows = 2000;

// Cells of one column from `low` to `high`: a level, a gap, or a part of the training range.
struct Region {
  std::size_t column;
  double low, high;
};

std::vector<Region> regions_lacking(const MatrixView& rows, const Encoder& encoder,
                                    const std::vector<std::size_t>& columns) {
  std::vector<Region> lacking;
  for (const std::size_t j : columns) {
    const ColumnEncoding& column = encoder.column(j);
    std::vector<bool> has_level(column.levels.size() + 1);
    double low = HUGE_VAL, high = -HUGE_VAL;
    bool has_gap = false;
    for (std::size_t i = 0; i < rows.rows; ++i) {
      const double cell = rows(i, j);
      has_gap |= std::isnan(cell);
      low = std::fmin(low, cell);
      high = std::fmax(high, cell);
      if (column.kind == ColumnKind::text && !std::isnan(cell))
        has_level[static_cast<std::size_t>(cell)] = true;
    }
    if (column.had_gaps && !has_gap) lacking.push_back({j, NAN, NAN});
    if (column.low < low) lacking.push_back({j, column.low, std::min(low, column.high)});
    if (column.high > high) lacking.push_back({j, std::max(high, column.low), column.high});
    for (std::size_t code = 0; column.kind == ColumnKind::text && code < has_level.size(); ++code) {
      if (!has_level[code])
        lacking.push_back({j, 1.0 * static_cast<double>(code), 1.0 * static_cast<double>(code)});
    }
  }
  return lacking;
}

double* add_row(RowSample& to, const MatrixView& from, std::size_t row, double weight) {
  for (std::size_t j = 0; j < from.columns; ++j) to.cells.push_back(from(row, j));
  to.weights.push_back(weight);
  return &to.cells[to.cells.size() - from.columns];
}

// Most numbers stop on the way, since two steep gates could hide a spike between the given ones, or
// go as far the other way, since new rows lie on both sides of a given one. The fewer the rows, the
// further new ones pass the ends of their range: nearly always by less than a few mean gaps.
double moved_towards(double from, double to, const ColumnEncoding& column, std::size_t rows,
                     Random& random) {
  constexpr double kAllTheWay = 0.3;  // for inputs that take only a few values
  constexpr double kGapsPastEnd = 3;
  if (column.kind == ColumnKind::text || std::isnan(from + to) || random.chance(kAllTheWay))
    return to;
  const double low = std::fmin(column.low, std::min(from, to)),
               high = std::fmax(column.high, std::max(from, to));
  const double past = kGapsPastEnd * (high - low) / static_cast<double>(rows);
  return std::clamp(from + random.uniform(-1, 1) * (to - from), low - past, high + past);
}

void add_mixtures(RowSample& to, const Rows& rows, std::size_t columns_used, std::size_t count,
                  double total_weight, Random& random, const Workers& workers) {
  const std::size_t k = std::min(rows.count, kNeighbours + 1);
  std::vector<std::uint32_t> nearest(rows.count * k);
  NeighbourIndex(rows).find(rows, k, workers, [&](std::size_t row, const std::uint32_t* found) {
    std::copy_n(found, k, &nearest[row * k]);
  });
  const double far_share = kFarCells / std::max(2 * kFarCells, static_cast<double>(columns_used));
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t row = random.below(rows.count);
    const bool is_far = random.chance(kFarMixtures);
    const std::size_t other =
        is_far ? random.below(rows.count) : nearest[row * k + 1 + random.below(k - 1)];
    double* cells = add_row(to, rows.matrix, row, total_weight / static_cast<double>(count));
    for (std::size_t j = 0; j < to.width; ++j) {
      if (random.chance(is_far ? far_share : 0.5))
        cells[j] = moved_towards(cells[j], rows.cell(other, j), rows.encoder->column(j), rows.count,
                                 random);
    }
  }
}

}  // namespace

TeachingRows::TeachingRows(const MatrixView& given, const Encoder& encoder,
                           const std::vector<std::size_t>& used_columns, const Workers& workers) {
  const RowSample sample({given, &encoder, given.rows}, nullptr, kMostRows);
  const std::size_t count = sample.weights.size(),
                    taught = count - std::max(kFewestTests, count / kRowsPerTest);
  const MatrixView real = sample.view(),
                   first = MatrixView::row_major(sample.cells.data(), taught, sample.width);
  lessons.width = tests.width = sample.width;
  double tested = 0;
  for (std::size_t i = 0; i < count; ++i) {
    add_row(i < taught ? lessons : tests, real, i, sample.weights[i]);
    tested += i < taught ? 0 : sample.weights[i];
  }
  Random random(0, 0, 0);
  add_mixtures(lessons, {first, &encoder, taught}, used_columns.size(), kMixtures, 0, random,
               workers);
  const double mixed = kRowsOfTestMixtures * tested / static_cast<double>(count - taught);
  add_mixtures(tests, {real, &encoder, count}, used_columns.size(), kTestMixtures, mixed, random,
               workers);
  tested += mixed;

  // A region that so many rows lack counts as one more row.
  const std::vector<Region> unseen = regions_lacking(first, encoder, used_columns),
                            lacking = regions_lacking(given, encoder, used_columns);
  const auto visit = [&](RowSample& to, const std::vector<Region>& regions, double total) {
    const std::size_t rows = std::min(kRowsPerLack * regions.size(), kMostLackingRows);
    for (std::size_t i = 0; i < rows; ++i) {
      const auto [j, low, high] =
          regions[rows < regions.size() ? random.below(regions.size()) : i % regions.size()];
      add_row(to, first, random.below(taught), total / static_cast<double>(rows))[j] =
          random.uniform(low, high);
    }
  };
  visit(lessons, unseen, 0);
  visit(tests, lacking,
        tested *
            std::min(1.0, static_cast<double>(lacking.size()) / static_cast<double>(given.rows)));
}

}  // namespace semgp::detail
