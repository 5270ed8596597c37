#include "boosting/folds.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <unordered_map>

#include "boosting/copies.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

// Each fold gets several periods, so that an odd one is a small part of the validation.
constexpr double kPeriods = 20;

// Each row's period. Rows of one time stay together. The periods shrink towards the end, so that
// what began lately is seen in some and validated in others.
std::vector<double> periods_of(const Problem& problem) {
  std::vector<double> periods;
  for (std::size_t i = 0; i < problem.rows; ++i)
    periods.push_back(problem.data.order[problem.source_row(i)]);
  std::vector<double> sorted = periods;
  std::sort(sorted.begin(), sorted.end());
  require(sorted.front() < sorted.back(),
          "order has only one value, so no row comes after another");
  for (double& period : periods) {
    const auto later = sorted.end() - std::upper_bound(sorted.begin(), sorted.end(), period);
    period = std::ceil(kPeriods * std::sqrt(static_cast<double>(later) / problem.all_rows));
  }
  return periods;
}

// A copy goes with its original, whatever its own group, unless that would leave only one.
std::vector<double> with_copies_together(std::vector<double> joined, std::vector<double> groups) {
  if (groups.empty()) return joined;
  for (double& original : joined) original = groups[static_cast<std::size_t>(original)];
  const bool differ =
      std::adjacent_find(joined.begin(), joined.end(), std::not_equal_to()) != joined.end();
  return differ ? joined : groups;
}

}  // namespace

std::vector<double> deal_folds(const Data& data, std::size_t count, std::uint64_t seed) {
  require(count <= UINT16_MAX, "there may be at most ", UINT16_MAX, " folds");
  const Loss loss = data.classes.empty() ? Loss::squared_error : Loss::log_loss;
  const Folds dealt(Problem(data, {Scale::none, Missing::fill, loss}), count, seed);
  std::vector<double> folds(dealt.order.size());
  for (std::size_t place = 0; place < folds.size(); ++place)
    folds[dealt.order[place]] = dealt.folds[place];
  return folds;
}

Folds::Folds(const Problem& problem, std::size_t member_count, std::uint64_t seed)
    : members(member_count),
      order(problem.rows),
      folds(problem.rows),
      originals(find_copies(problem)),
      repeats(originals.size()),
      // With too few rows to spare, every individual sees them all.
      count_(problem.all_rows >= 2.0 * static_cast<double>(members) ? members : 1) {
  std::iota(order.begin(), order.end(), 0);
  Random random(seed, 0, 0, Purpose::folds);
  for (std::size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[random.below(i)]);

  // With both `order` and `groups`, the rows to come are later ones of the same groups.
  std::vector<double> groups;
  if (problem.data.order.size) groups = periods_of(problem);
  for (std::size_t i = groups.size(); i < problem.rows && problem.data.groups.size; ++i)
    groups.push_back(problem.data.groups[problem.source_row(i)] + 0.0);
  for (const double original : originals) ++repeats[static_cast<std::size_t>(original)];
  deal(problem, with_copies_together(originals, std::move(groups)));
}

// Class by class, each group goes to the fold with the fewest rows. Without groups, each row does.
void Folds::deal(const Problem& problem, const std::vector<double>& groups) {
  struct Group {
    std::size_t rows = 0, fold = SIZE_MAX;
  };
  std::unordered_map<double, Group> known;
  for (const double group : groups) ++known[group].rows;
  require(known.size() != 1, "groups has only one value, so no group can be held out");
  if (!groups.empty() && !problem.reducer.shared()) count_ = std::min(count_, known.size());

  std::vector<std::uint32_t> places(order.size());
  std::iota(places.begin(), places.end(), 0);
  if (problem.objective->classes() > 0) {
    std::stable_sort(places.begin(), places.end(), [&](auto a, auto b) {
      return problem.target[order[a]] < problem.target[order[b]];
    });
  }
  std::vector<std::size_t> sizes(count_);
  for (const std::uint32_t place : places) {
    Group alone{1};
    Group& group = groups.empty() ? alone : known[groups[order[place]]];
    if (group.fold == SIZE_MAX) {
      const auto emptiest = std::min_element(sizes.begin(), sizes.end());
      *emptiest += group.rows;
      // Each rank starts where the one below it stopped.
      group.fold =
          (static_cast<std::size_t>(emptiest - sizes.begin()) + problem.rows_below) % sizes.size();
    }
    folds[place] = static_cast<std::uint16_t>(group.fold);
  }
}

void Folds::save(Writer& writer) const {
  writer.integer(count_ - 1);
  for (const std::uint16_t fold : folds) writer.integer(fold);
}

void Folds::load(Reader& reader) {
  count_ = reader.index(members) + 1;
  for (std::uint16_t& fold : folds) fold = static_cast<std::uint16_t>(reader.index(count_));
}

}  // namespace semgp::detail
