#include "boosting/folds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <unordered_map>

#include "support/random.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

// Whether the rows fill much of a small grid of values, as a designed experiment's or a census's
// do. New rows will then repeat them too, and holding a cell's rows out together teaches nothing.
bool repeat_by_nature(const Rows& rows, std::size_t distinct) {
  constexpr std::size_t kFewRows = 24, kMostValues = 64;
  double cells = 1;
  for (std::size_t j = 0; j < rows.matrix.columns && distinct > kFewRows; ++j) {
    std::set<double> values;
    for (std::size_t i = 0; i < rows.count && values.size() <= kMostValues; ++i) {
      values.insert(std::isnan(rows.cell(i, j)) ? HUGE_VAL : rows.cell(i, j));
    }
    cells *= static_cast<double>(values.size());
    if (values.size() > kMostValues || cells > 4 * static_cast<double>(distinct)) return false;
  }
  return true;
}

// Copies have the same cells and the same target.
std::vector<double> copies_among(const Rows& rows, const double* target) {
  std::vector<std::uint64_t> hashes(rows.count);
  for (std::size_t i = 0; i < rows.count; ++i) {
    for (std::size_t j = 0; j <= rows.matrix.columns; ++j) {
      const double cell = (j < rows.matrix.columns ? rows.cell(i, j) : target[i]) + 0.0;
      hashes[i] = scramble(hashes[i] + bits_of_cell(cell) + 1);
    }
  }
  std::vector<double> groups(rows.count);
  for (std::size_t i = 0; i < rows.count; ++i) groups[i] = static_cast<double>(hashes[i] >> 11);
  std::sort(hashes.begin(), hashes.end());
  const auto distinct =
      static_cast<std::size_t>(std::unique(hashes.begin(), hashes.end()) - hashes.begin());
  if (distinct == rows.count || repeat_by_nature(rows, distinct)) return {};
  return groups;
}

}  // namespace

std::vector<double> copy_groups(const MatrixView& inputs, VectorView target) {
  require(inputs.rows == target.size, "X has ", inputs.rows, " rows, but y has ", target.size);
  return copies_among({inputs, nullptr, inputs.rows}, target.data);
}

Folds::Folds(const Problem& problem, std::size_t voter_count, std::uint64_t seed)
    : voters(voter_count),
      order(problem.rows),
      // With too few rows to spare, every individual sees them all.
      count_(problem.all_rows >= 2.0 * static_cast<double>(voters) ? voters : 1),
      folds_(problem.rows) {
  std::iota(order.begin(), order.end(), 0);
  Random random(seed, 0, 0, Purpose::folds);
  for (std::size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[random.below(i)]);

  std::vector<double> groups;
  for (std::size_t i = 0; i < problem.rows && problem.data.groups.size; ++i) {
    groups.push_back(problem.data.groups[problem.source_row(i)] + 0.0);
  }
  if (groups.empty()) groups = copies_among(problem.train, problem.target.data());
  groups.empty() ? deal_singly(problem, problem.objective->classes() > 0)
                 : deal_groups(groups, problem.reducer.shared());
  if (problem.data.order.size) cut_periods(problem);
}

void Folds::deal_singly(const Problem& problem, bool by_class) {
  std::vector<std::uint32_t> places(order.size());
  std::iota(places.begin(), places.end(), 0);
  if (by_class) {
    std::stable_sort(places.begin(), places.end(), [&](auto a, auto b) {
      return problem.target[order[a]] < problem.target[order[b]];
    });
  }
  for (std::size_t i = 0; i < places.size(); ++i)
    folds_[places[i]] = static_cast<std::uint16_t>((problem.rows_below + i) % count_);
}

// Each group, as it first comes up, goes to the fold with the fewest rows.
void Folds::deal_groups(const std::vector<double>& groups, bool over_ranks) {
  struct Group {
    std::size_t rows = 0, fold = SIZE_MAX;
  };
  std::unordered_map<double, Group> known;
  for (const double group : groups) ++known[group].rows;
  require(known.size() > 1, "groups has only one value, so no group can be held out");
  if (!over_ranks) count_ = std::min(count_, known.size());
  std::vector<std::size_t> sizes(count_);
  for (std::size_t place = 0; place < order.size(); ++place) {
    Group& group = known[groups[order[place]]];
    if (group.fold == SIZE_MAX) {
      group.fold =
          static_cast<std::size_t>(std::min_element(sizes.begin(), sizes.end()) - sizes.begin());
      sizes[group.fold] += group.rows;
    }
    folds_[place] = static_cast<std::uint16_t>(group.fold);
  }
}

// Rows of one time stay together.
void Folds::cut_periods(const Problem& problem) {
  std::vector<double> times;
  for (const std::uint32_t row : order)
    times.push_back(problem.data.order[problem.source_row(row)]);
  std::vector<double> sorted = times;
  std::sort(sorted.begin(), sorted.end());
  const auto second = std::upper_bound(sorted.begin(), sorted.end(), sorted[0]);
  require(second != sorted.end(), "order has only one value, so no row comes after another");
  const auto cut = [&](std::size_t fifths) {
    return std::max(*second, sorted[fifths * sorted.size() / 5]);
  };
  for (const double time : times)
    periods_.push_back(static_cast<std::uint8_t>((time >= cut(3)) + (time >= cut(4))));
}

void Folds::save(Writer& writer) const {
  writer.integer(count_ - 1);
  for (const std::uint16_t fold : folds_) writer.integer(fold);
}

// Version 1 holds no folds: it dealt every row singly.
void Folds::load(Reader& reader) {
  const bool stored = reader.version() > 1;
  count_ = stored ? reader.index(voters) + 1 : order.size() >= 2 * voters ? voters : 1;
  for (std::size_t i = 0; i < folds_.size(); ++i) {
    folds_[i] = static_cast<std::uint16_t>(stored ? reader.index(count_) : i % count_);
  }
}

}  // namespace semgp::detail
