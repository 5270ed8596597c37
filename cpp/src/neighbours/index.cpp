#include "neighbours/index.hpp"

#include <algorithm>

#include "kernels/kernels.hpp"
#include "neighbours/kd_tree.hpp"
#include "neighbours/nearest.hpp"
#include "support/limits.hpp"

namespace semgp::detail {
namespace {

constexpr std::size_t kQueriesPerTask = 8 * kPanelQueries;

// Row-major. Values are capped so that no sum of squares overflows, however they were scaled.
void read_points(const Rows& rows, std::size_t first, std::size_t count, double* out) {
  const std::size_t columns = rows.features();
  Buffer column(count);
  for (std::size_t j = 0; j < columns; ++j) {
    rows.read(j, first, count, column.data());
    for (std::size_t i = 0; i < count; ++i) {
      out[i * columns + j] = std::clamp(column[i], -kMaxMagnitude, kMaxMagnitude);
    }
  }
}

// What matters is the data's own dimension, not its column count, so try the tree on some rows.
// It counts work and reads no clock, so the choice is repeatable.
bool tree_pays(const KdTree& tree, const std::vector<double>& points, std::size_t columns) {
  constexpr std::size_t kProbes = 16;
  const std::size_t rows = points.size() / columns;
  std::size_t measured = 0;
  for (std::size_t probe = 0; probe < kProbes; ++probe) {
    Nearest nearest(std::min<std::size_t>(rows, 6));
    measured += tree.search(&points[probe * rows / kProbes * columns], nearest);
  }
  // Nanoseconds for each row, as measured: the tree sums one distance at a time, the scan many.
  const double in_tree = 10 + static_cast<double>(columns),
               in_scan = 1 + static_cast<double>(columns) / 40;
  return static_cast<double>(measured) * in_tree < static_cast<double>(kProbes * rows) * in_scan;
}

}  // namespace

NeighbourIndex::NeighbourIndex(const Rows& rows, Search search)
    : rows_(rows.count), columns_(rows.features()) {
  std::vector<double> points(rows_ * columns_);
  read_points(rows, 0, rows_, points.data());
  if (search != Search::brute_force) tree_ = KdTree::build(points, columns_);
  if (tree_ && search == Search::measured && !tree_pays(*tree_, points, columns_)) tree_.reset();
  if (tree_) return;

  panels_ = Buffer::zeros(divide_up(rows_, kPanelRows) * kPanelRows * columns_);
  for (std::size_t row = 0; row < rows_; ++row) {
    double* panel = &panels_[row / kPanelRows * kPanelRows * columns_];
    for (std::size_t j = 0; j < columns_; ++j) {
      panel[j * kPanelRows + row % kPanelRows] = points[row * columns_ + j];
    }
  }
}

NeighbourIndex::~NeighbourIndex() = default;

void NeighbourIndex::scan(const double* queries, std::size_t count, Nearest* nearest) const {
  const auto panel_distances = kernels().panel_distances;
  alignas(kLineBytes) double distances[kPanelQueries * kPanelRows];
  for (std::size_t first = 0; first < rows_; first += kPanelRows) {
    const std::size_t rows = std::min(kPanelRows, rows_ - first);
    for (std::size_t group = 0; group < count; group += kPanelQueries) {
      panel_distances(panels_.data() + first * columns_, queries + group * columns_, columns_,
                      distances);
      for (std::size_t q = 0; q < std::min(kPanelQueries, count - group); ++q) {
        Nearest& best = nearest[group + q];
        for (std::size_t i = 0; i < rows; ++i) {
          const double distance = distances[q * kPanelRows + i];
          if (distance < best.reach()) best.offer(distance, static_cast<std::uint32_t>(first + i));
        }
      }
    }
  }
}

void NeighbourIndex::find(const Rows& queries, std::size_t k, const Workers& workers,
                          const Found& found) const {
  const double cost = static_cast<double>(queries.count) *
                      (tree_ ? 1000.0 : 0.3 * static_cast<double>(rows_ * columns_));
  workers.for_each(divide_up(queries.count, kQueriesPerTask), cost, [&](std::size_t task, auto) {
    const std::size_t first = task * kQueriesPerTask;
    const std::size_t count = std::min(kQueriesPerTask, queries.count - first);
    std::vector<double> points(divide_up(count, kPanelQueries) * kPanelQueries * columns_);
    read_points(queries, first, count, points.data());
    std::vector<Nearest> nearest;
    for (std::size_t q = 0; q < count; ++q) nearest.emplace_back(k);
    if (!tree_) scan(points.data(), count, nearest.data());
    std::vector<std::uint32_t> rows(k);
    for (std::size_t q = 0; q < count; ++q) {
      if (tree_) tree_->search(&points[q * columns_], nearest[q]);
      nearest[q].take(rows.data());
      found(first + q, rows.data());
    }
  });
}

}  // namespace semgp::detail
