#include "boosting/tree_source.hpp"

#include <algorithm>

namespace semgp::detail {
namespace {

constexpr std::size_t kRecentFavourites = 1000;

}  // namespace

SmallTree TreeSource::draw_known_or_input(Random& random) const {
  if (!favourites_.empty() && random.coin()) {
    const std::size_t recent = std::min(favourites_.size(), kRecentFavourites);
    return favourites_[favourites_.size() - 1 - random.below(recent)];
  }
  if (odds_.empty() || !random.chance(0.8)) return {Op::input, random.below(features_), 0};
  const auto drawn =
      std::upper_bound(odds_.begin(), odds_.end() - 1, random.uniform() * odds_.back());
  return {Op::input, static_cast<std::uint32_t>(drawn - odds_.begin()), 0};
}

SmallTree TreeSource::draw(Random& random) const {
  const SmallTree tree = draw_known_or_input(random);
  if (tree.op != Op::input && !random.chance(0.3)) return tree;
  const std::uint32_t left = tree.op != Op::input && random.coin() ? tree.right : tree.left;
  if (!random.chance(0.15)) return {Op::input, left, 0};
  constexpr Op kOps[] = {Op::add, Op::subtract, Op::multiply};
  return {kOps[random.below(std::size(kOps))], left, draw_known_or_input(random).left};
}

void TreeSource::favour_inputs(std::vector<double> scores) {
  const double best = *std::max_element(scores.begin(), scores.end());
  double total = 0;
  for (double& score : scores) score = total += (score / best) * (score / best) * (score / best);
  if (total > 0) odds_ = std::move(scores);
}

void TreeSource::save(Writer& writer) const {
  const std::size_t recent = std::min(favourites_.size(), kRecentFavourites);
  writer.integer(recent);
  for (std::size_t k = favourites_.size() - recent; k < favourites_.size(); ++k) {
    writer.integer(code_of(favourites_[k].op));
    writer.integer(favourites_[k].left);
    writer.integer(favourites_[k].right);
  }
  writer.vector(odds_);
}

void TreeSource::load(Reader& reader) {
  for (std::size_t count = reader.count(3); count > 0; --count) {
    const auto op = static_cast<Op>(reader.index(code_of(Op::divide)));
    reader.expect(op == Op::input || arity(op) == 2, "a tree is malformed");
    favourites_.push_back({op, static_cast<std::uint32_t>(reader.index(features_)),
                           static_cast<std::uint32_t>(reader.index(features_))});
  }
  if (reader.version() > 1) odds_ = reader.vector();
  reader.expect(odds_.empty() || odds_.size() == features_, "its odds do not match its inputs");
}

}  // namespace semgp::detail
