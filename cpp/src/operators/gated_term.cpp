#include "operators/gated_term.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace semgp::detail {
namespace {

// Gates are searched for on a window of the rows, so that the search costs no more on long data.
constexpr std::size_t kWindowRows = 16384;
constexpr float kSteepest = 1e4f;
constexpr std::size_t kRecentFavourites = 1000;
constexpr std::size_t kRefinements = 3, kLineDraws = 4;
// In rows of weight 1: they shrink the step of a term that covers few.
constexpr double kGateRidge = 0.3, kLineRidge = 0.2;
// A line with no gates extrapolates best, so it wins even with a third of the gain.
constexpr double kLoneLineFavour = 3;
constexpr double kLeastLineShare = 0.1;  // of the gates' gain

void append_gate(Program& out, const SmallTree& tree, double cut, double slope) {
  out.push_back(input(tree.left));
  if (tree.op != Op::input) append(out, {input(tree.right), {tree.op}});
  append(out, {constant(cut), {Op::subtract}, constant(slope), {Op::multiply}, {Op::gate}});
}

}  // namespace

SearchRows::SearchRows(const Problem& problem, std::uint64_t seed)
    : count(problem.train.count),
      features(problem.features()),
      order(count),
      columns(FloatBuffer::zeros(features * padded<float>(count))) {
  std::iota(order.begin(), order.end(), 0);
  Random random(seed, 0, 0, Purpose::folds);
  for (std::size_t i = count; i > 1; --i) std::swap(order[i - 1], order[random.below(i)]);
  Buffer values(count);
  for (std::size_t j = 0; j < features; ++j) {
    problem.train.read(j, 0, count, values.data());
    for (std::size_t i = 0; i < count; ++i) {
      columns[j * padded<float>(count) + i] =
          static_cast<float>(std::clamp(values[order[i]], -1e5, 1e5));
    }
  }
}

TermSearch::TermSearch(const SearchRows& rows, const BoostedSettings& settings)
    : rows_(rows),
      settings_(settings),
      kernels_(kernels()),
      root_weights_(FloatBuffer::zeros(rows.count)),
      residual_(FloatBuffer::zeros(rows.count)),
      inside_(FloatBuffer::zeros(rows.count)),
      scratch_(FloatBuffer::zeros(rows.count)) {}

void TermSearch::measure_inside() {
  // A gate of slope 0 is one half everywhere.
  const GateSums half =
      kernels_.score_gate(rows_.column(0), 0, 0, inside_.data(), &residual_[first_], size_);
  inside_sums_ = {2 * half.mass, 4 * half.energy, 2 * half.match, 2 * half.overlap};
}

void TermSearch::open_window(Random& random) {
  size_ = std::min(rows_.count, kWindowRows);
  const std::size_t line = padded<float>(1);
  first_ = random.below(divide_up(rows_.count - size_, line) + 1) * line;
  size_ = padded<float>(size_);
  members_.resize(size_);
  std::size_t members = 0;
  for (std::uint32_t i = 0; i < size_; ++i) {
    inside_[i] = root_weights_[first_ + i];
    members_[members] = i;
    members += inside_[i] > 0;
  }
  members_.resize(members);
  measure_inside();
  whole_ = inside_sums_;
}

SmallTree TermSearch::draw_tree(Random& random) const {
  const auto draw_input = [&]() -> SmallTree {
    if (!favourites.empty() && random.coin()) {
      const std::size_t recent = std::min(favourites.size(), kRecentFavourites);
      return favourites[favourites.size() - 1 - random.below(recent)];
    }
    return {Op::input, random.below(rows_.features), 0};
  };
  const SmallTree tree = draw_input();
  if (tree.op != Op::input && !random.chance(0.3)) return tree;
  const std::uint32_t left = tree.op != Op::input && random.coin() ? tree.right : tree.left;
  if (!random.chance(0.15)) return {Op::input, left, 0};
  constexpr Op kOps[] = {Op::add, Op::subtract, Op::multiply};
  return {kOps[random.below(std::size(kOps))], left, draw_input().left};
}

const float* TermSearch::values_of(const SmallTree& tree) {
  const float* left = rows_.column(tree.left) + first_;
  if (tree.op == Op::input) return left;
  kernels_.combine(static_cast<int>(tree.op) - static_cast<int>(Op::add), left,
                   rows_.column(tree.right) + first_, scratch_.data(), size_);
  return scratch_.data();
}

// The fall in squared error from a ridge fit of the centred term.
double TermSearch::gain(double mass, double energy, double match) const {
  const double share = mass / whole_.energy;
  const double fit = match - share * whole_.match;
  return fit * fit / (std::max(0.0, energy - share * mass) + kGateRidge);
}

// One pass scores both a gate and its mirror image, which is the rest of what is inside.
void TermSearch::consider(Gate candidate, const float* values, Gate& best) const {
  candidate.slope = std::clamp(candidate.slope, -kSteepest, kSteepest);
  const GateSums h = kernels_.score_gate(values, candidate.cut, candidate.slope, inside_.data(),
                                         residual_.data() + first_, size_);
  const GateSums& all = inside_sums_;
  const double direct = gain(h.mass, h.energy, h.match);
  const double mirrored =
      gain(all.mass - h.mass, all.energy - 2.0 * h.overlap + h.energy, all.match - h.match);
  candidate.gain = std::max(direct, mirrored);
  if (mirrored > direct) candidate.slope = -candidate.slope;
  if (candidate.gain > best.gain) best = candidate;
}

TermSearch::Gate TermSearch::best_gate(Random& random) {
  Gate best{{}, 0, 0, 0};
  for (std::size_t draw = 0; draw < settings_.candidates; ++draw) {
    const SmallTree tree = draw_tree(random);
    const float* values = values_of(tree);
    // A cut between two rows, with a slope in terms of their gap, suits any distribution.
    const float from = values[members_[random.below(members_.size())]];
    float gap = 0;
    for (int attempt = 0; attempt < 4 && std::abs(gap) < 1e-5f; ++attempt) {
      gap = values[members_[random.below(members_.size())]] - from;
    }
    if (std::abs(gap) < 1e-5f) continue;
    const auto cut = static_cast<float>(from + gap * random.uniform());
    const auto slope = static_cast<float>(random.log_uniform(2, 80) / gap);
    consider({tree, cut, slope, 0}, values, best);
  }
  if (best.gain == 0) return best;
  const float* values = values_of(best.tree);
  for (std::size_t round = 0; round < kRefinements; ++round) {
    Gate near = best;
    near.cut += static_cast<float>(random.uniform(-1.5, 1.5) / near.slope);
    near.slope *= static_cast<float>(random.log_uniform(0.5, 2));
    consider(near, values, best);
  }
  return best;
}

void TermSearch::enter(const Gate& gate) {
  const float* values = values_of(gate.tree);
  kernels_.apply_gate(values, gate.cut, gate.slope, inside_.data(), size_);
  measure_inside();
  std::size_t kept = 0;
  for (const std::uint32_t row : members_) {
    members_[kept] = row;
    kept += (values[row] - gate.cut) * gate.slope > -0.5f;
  }
  members_.resize(kept);
}

// The tree that, centred inside the gates, best fits what they leave of the residual.
TermSearch::Line TermSearch::best_line(Random& random) {
  Line best{{}, 0, 0};
  const GateSums& all = inside_sums_;
  for (std::size_t draw = 0; draw < kLineDraws; ++draw) {
    const SmallTree tree = draw_tree(random);
    const GateSums h =
        kernels_.score_line(values_of(tree), 0, inside_.data(), &residual_[first_], size_);
    const double centre = h.overlap / (all.energy + 1e-9);
    const double fit = h.match - centre * all.match;
    const double found = fit * fit / (std::max(0.0, h.energy - centre * h.overlap) + kLineRidge);
    if (found > best.gain) best = {tree, static_cast<float>(centre), found};
  }
  return best;
}

double TermSearch::find(Random& random, double unit, Program& out) {
  open_window(random);
  gates_.clear();
  double reached = 0;
  Line line{{}, 0, 0};
  if (!members_.empty()) {
    const Line alone = best_line(random);
    while (gates_.size() < settings_.max_gates && members_.size() > 1) {
      const Gate gate = best_gate(random);
      if (gate.gain <= reached) break;
      reached = gate.gain;
      gates_.push_back(gate);
      enter(gate);
    }
    line = best_line(random);
    if (line.gain < kLeastLineShare * reached) line.gain = 0;
    if (alone.gain * kLoneLineFavour > reached + line.gain) {
      gates_.clear();
      line = alone;
    }
  }

  return fit_steps(line, unit, out);
}

// The steps are fitted on all the individual's rows, not just the window's.
double TermSearch::fit_steps(const Line& line, double unit, Program& out) {
  first_ = 0;
  size_ = padded<float>(rows_.count);
  std::copy_n(root_weights_.data(), size_, inside_.data());
  measure_inside();
  whole_ = inside_sums_;
  for (const Gate& gate : gates_) {
    kernels_.apply_gate(values_of(gate.tree), gate.cut, gate.slope, inside_.data(), size_);
    favourites.push_back(gate.tree);
  }
  measure_inside();
  const GateSums all = inside_sums_;
  const double total = whole_.energy + 1e-9;
  // Sums against the root weights give the weighted means.
  const double mean_gates =
      kernels_.score_line(root_weights_.data(), 0, inside_.data(), residual_.data(), size_).mass /
      total;
  const double rate = settings_.learning_rate;
  const double level = (all.match - mean_gates * whole_.match) /
                       (std::max(0.0, all.energy - mean_gates * mean_gates * total) + kGateRidge);
  double slope = 0, centre = 0, mean_line = 0, reach = 1;
  if (line.gain > 0) {
    const float* values = values_of(line.tree);
    const GateSums h = kernels_.score_line(values, 0, inside_.data(), residual_.data(), size_);
    centre = h.overlap / (all.energy + 1e-9);
    const double energy = std::max(0.0, h.energy - centre * h.overlap) + kLineRidge;
    slope = (h.match - centre * all.match) / energy;
    reach = 2 * std::sqrt(energy);
    mean_line = kernels_
                    .score_line(values, static_cast<float>(centre), inside_.data(),
                                root_weights_.data(), size_)
                    .match /
                total;
    favourites.push_back(line.tree);
  }

  // The line is a very gentle gate: straight over the training rows and well past them, but
  // bounded, so that no wild new row gets more from it than all the training rows together.
  out.push_back(constant(unit * rate * (level - slope * reach)));
  if (line.gain > 0) {
    append_gate(out, line.tree, centre, 1 / reach);
    append(out, {constant(2 * unit * rate * slope * reach), {Op::multiply}, {Op::add}});
  }
  for (const Gate& gate : gates_) {
    append_gate(out, gate.tree, gate.cut, gate.slope);
    out.push_back({Op::multiply});
  }
  return unit * rate * (whole_.match / total - level * mean_gates - slope * mean_line);
}

}  // namespace semgp::detail
