// All sums are of a weighted least-squares problem, so every vector carries the root of its row's
// weight: `inside` is that root times the product of the gates so far, and r is that root times the
// residual. For a candidate h and a root vector u, the centred fit h - u (h.u) / (u.u) has
//
//   step = (h.r - m u.r) / (h.h - m^2 u.u + ridge),   m = h.u / u.u,
//
// and lowers the squared error by step times its numerator: that is the candidate's gain.
#include "boosting/term_search.hpp"

#include <algorithm>
#include <cmath>

#include "support/arrays.hpp"

namespace semgp::detail {
namespace {

constexpr std::size_t kSharpenings = 4;  // each makes a gate three times as steep
constexpr double kClearlyBetter = 1.02;  // more gain than noise gives a steeper gate
constexpr float kSteepest = 1e4f;
constexpr std::size_t kRefinements = 3, kLineDraws = 4;
// In rows of weight 1: they shrink the step of a term that covers few.
constexpr double kGateRidge = 0.3;
constexpr double kLineRidge = 0.2;
// A line with no gates extrapolates best, so it wins even with a third of the gain.
constexpr double kLoneLineFavour = 3;
constexpr double kLeastLineShare = 0.1;  // of the gates' gain
// On long data every gate costs a pass over all rows, so a further one must earn it.
constexpr double kLongDataGateFavour = 1.2;

// The fit of a line h, centred on its mean inside the gates, whose own sums are `gates`.
struct LineFit {
  template <class Sums>
  LineFit(const Sums& h, const Sums& gates)
      : centre(h.with_inside / (gates.squares + 1e-9)),
        with_residual(h.with_residual - centre * gates.with_residual),
        squares(std::max(0.0, h.squares - centre * h.with_inside) + kLineRidge) {}
  double step() const { return with_residual / squares; }
  double gain() const { return with_residual * with_residual / squares; }

  double centre, with_residual, squares;
};

void append_gate(Program& out, const SmallTree& tree, double cut, double slope) {
  out.push_back(input(tree.left));
  if (tree.op != Op::input) append(out, {input(tree.right), {tree.op}});
  append(out, {constant(cut), {Op::subtract}, constant(slope), {Op::multiply}, {Op::gate}});
}

}  // namespace

TermSearch::TermSearch(const SearchRows& rows, const BoostedSettings& settings,
                       std::size_t longest_span)
    : rows_(rows),
      settings_(settings),
      kernels_(kernels()),
      inside_(longest_span),
      scratch_(longest_span) {}

void TermSearch::open(std::size_t offset, std::size_t size) {
  window_ = {span_.first + offset, padded<float>(size), span_.roots + offset,
             span_.residuals + offset};
  std::copy_n(window_.roots, window_.size, inside_.data());
  measure_inside();
  whole_ = inside_sums_;
}

void TermSearch::list_members() {
  members_.resize(window_.size);
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < window_.size; ++i) {
    members_[count] = i;
    count += inside_[i] > 0;
  }
  members_.resize(count);
}

const float* TermSearch::values_of(const SmallTree& tree) {
  const float* left = rows_.column(tree.left) + window_.first;
  if (tree.op == Op::input) return left;
  kernels_.combine(tree.op, left, rows_.column(tree.right) + window_.first, scratch_.data(),
                   window_.size);
  return scratch_.data();
}

TermSums TermSearch::line_sums(const float* values) const {
  return kernels_.score_line(values, inside_.data(), window_.roots, window_.residuals,
                             window_.size);
}

void TermSearch::measure_inside() {
  inside_sums_ =
      kernels_.score_inside(inside_.data(), window_.roots, window_.residuals, window_.size);
}

std::vector<double> TermSearch::score_inputs() {
  open(0, std::min(span_.size, kWindowRows));
  const auto explained = [&](const float* values) {
    return LineFit(line_sums(values), whole_).gain();
  };
  std::vector<double> scores(rows_.features);
  for (std::size_t j = 0; j < scores.size(); ++j) {
    const float* values = rows_.column(j) + window_.first;
    array_of(scratch_.data(), window_.size) = array_of(values, window_.size).abs();
    scores[j] = std::max(explained(values), explained(scratch_.data()));
  }
  return scores;
}

double TermSearch::gain(double with_root, double squares, double with_residual) const {
  const double mean = with_root / whole_.squares;
  const double fit = with_residual - mean * whole_.with_residual;
  return fit * fit / (std::max(0.0, squares - mean * with_root) + kGateRidge);
}

// One pass scores both a gate and its mirror image, which is `inside` less the gate's h.
void TermSearch::consider(Gate candidate, const float* values, Gate& best) const {
  candidate.slope = std::clamp(candidate.slope, -kSteepest, kSteepest);
  const TermSums h = kernels_.score_gate(values, candidate.cut, candidate.slope, inside_.data(),
                                         window_.roots, window_.residuals, window_.size);
  const TermSums& all = inside_sums_;
  const double direct = gain(h.with_root, h.squares, h.with_residual);
  const double mirrored =
      gain(all.with_root - h.with_root, all.squares - 2.0 * h.with_inside + h.squares,
           all.with_residual - h.with_residual);
  candidate.gain = std::max(direct, mirrored);
  if (mirrored > direct) candidate.slope = -candidate.slope;
  if (candidate.gain > best.gain) best = candidate;
}

TermSearch::Gate TermSearch::best_gate(Random& random, const TreeSource& trees) {
  Gate best{{}, 0, 0, 0};
  // A class's rows are a small part of all, so fewer random gates find them.
  const std::size_t draws = settings_.candidates * (rows_.problem.objective->classes() ? 2 : 1);
  for (std::size_t draw = 0; draw < draws; ++draw) {
    const SmallTree tree = trees.draw(random);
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
  // At a step in the target a steeper gate does clearly better, and then a steeper one still may.
  for (std::size_t round = 0; round < kSharpenings; ++round) {
    const Gate before = best;
    for (const float side : {-1.0f, 1.0f}) {
      consider({before.tree, before.cut + side * 0.3f / before.slope, 3 * before.slope, 0}, values,
               best);
    }
    if (best.gain < kClearlyBetter * before.gain) break;
  }
  return best;
}

void TermSearch::enter(const Gate& gate) {
  const float* values = values_of(gate.tree);
  kernels_.apply_gate(values, gate.cut, gate.slope, inside_.data(), window_.size);
  std::size_t kept = 0;
  for (const std::uint32_t row : members_) {
    members_[kept] = row;
    kept += (values[row] - gate.cut) * gate.slope > -0.5f;
  }
  members_.resize(kept);
  measure_inside();
}

// The tree that, centred inside the gates, best fits what they leave of the residual.
TermSearch::Line TermSearch::best_line(Random& random, const TreeSource& trees) {
  Line best{{}, 0, 0};
  for (std::size_t draw = 0; draw < kLineDraws; ++draw) {
    const SmallTree tree = trees.draw(random);
    const LineFit fit(line_sums(values_of(tree)), inside_sums_);
    if (fit.gain() > best.gain) best = {tree, static_cast<float>(fit.centre), fit.gain()};
  }
  return best;
}

// Gates are added greedily while they raise the gain.
void TermSearch::choose_shape(Random& random, const TreeSource& trees) {
  const std::size_t size = std::min(span_.size, kWindowRows), line = padded<float>(1);
  open(random.below((span_.size - size) / line + 1) * line, size);
  list_members();
  gates_.clear();
  line_ = {{}, 0, 0};
  if (members_.empty()) return;
  const double favour = rows_.problem.all_rows > kSpanRows ? kLongDataGateFavour : 1;
  const Line alone = best_line(random, trees);
  double reached = 0;
  while (gates_.size() < settings_.max_gates && members_.size() > 1) {
    const Gate gate = best_gate(random, trees);
    if (gate.gain <= favour * reached) break;
    reached = gate.gain;
    gates_.push_back(gate);
    enter(gate);
  }
  line_ = best_line(random, trees);
  if (line_.gain < kLeastLineShare * reached) line_.gain = 0;
  if (alone.gain * kLoneLineFavour > reached + line_.gain) {
    gates_.clear();
    line_ = alone;
  }
}

void TermSearch::write_shape(double* out) const {
  const auto write = [&](const SmallTree& tree, double a, double b) {
    for (const double value :
         {1.0 * static_cast<int>(tree.op), 1.0 * tree.left, 1.0 * tree.right, a, b})
      *out++ = value;
  };
  write(line_.tree, line_.gain, static_cast<double>(gates_.size()));
  for (const Gate& gate : gates_) write(gate.tree, gate.cut, gate.slope);
}

void TermSearch::read_shape(const double* in) {
  const auto tree = [&] {
    return SmallTree{static_cast<Op>(static_cast<int>(in[0])), static_cast<std::uint32_t>(in[1]),
                     static_cast<std::uint32_t>(in[2])};
  };
  line_ = {tree(), 0, in[3]};
  gates_.resize(static_cast<std::size_t>(in[4]));
  for (Gate& gate : gates_) {
    in += 5;
    gate = {tree(), static_cast<float>(in[3]), static_cast<float>(in[4]), 0};
  }
}

StepSums TermSearch::measure(double weight) {
  open(0, span_.size);
  for (const Gate& gate : gates_) {
    kernels_.apply_gate(values_of(gate.tree), gate.cut, gate.slope, inside_.data(), window_.size);
  }
  measure_inside();
  const auto part = [=](const TermSums& s) {
    return StepSums::Part{weight * s.with_root, weight * s.squares, weight * s.with_residual,
                          weight * s.with_inside};
  };
  return {part(whole_), part(inside_sums_),
          part(line_.gain > 0 ? line_sums(values_of(line_.tree)) : TermSums{})};
}

// The line is centred inside the gates, so the two steps are nearly independent, and the constant
// takes out the mean of both.
void TermSearch::fit_steps(const StepSums& sums) {
  const auto& [whole, all, h] = sums;
  const double weight = whole.squares + 1e-9, mean_gates = all.with_root / weight;
  Steps& s = steps_ = {0, 0, 0, 0, 1};
  s.level = (all.with_residual - mean_gates * whole.with_residual) /
            (std::max(0.0, all.squares - mean_gates * mean_gates * weight) + kGateRidge);
  double mean_line = 0;
  if (line_.gain > 0) {
    const LineFit fit(h, all);
    s.centre = fit.centre;
    s.slope = fit.step();
    s.reach = 2 * std::sqrt(fit.squares);
    mean_line = (h.with_root - s.centre * all.with_root) / weight;
  }
  s.constant =
      whole.with_residual / (weight + kGateRidge) - s.level * mean_gates - s.slope * mean_line;
  for (double* step : {&s.constant, &s.level, &s.slope})
    *step *= rows_.unit * settings_.learning_rate;
}

double TermSearch::write_term(const StepSums& sums, TreeSource& trees, Program& out) {
  fit_steps(sums);
  // The line is a very gentle gate, 2 reach (gate(x / reach) - 1/2): straight over the training
  // rows and well past them, but bounded, so that no wild new row gets more from it than all the
  // training rows together.
  const Steps& s = steps_;
  out.push_back(constant(s.level - s.slope * s.reach));
  if (line_.gain > 0) {
    out.push_back(constant(2 * s.slope * s.reach));
    append_gate(out, line_.tree, s.centre, 1 / s.reach);
    append(out, {{Op::multiply}, {Op::add}});
  }
  for (const Gate& gate : gates_) {
    append_gate(out, gate.tree, gate.cut, gate.slope);
    out.push_back({Op::multiply});
    trees.remember(gate.tree);
  }
  if (line_.gain > 0) trees.remember(line_.tree);
  return s.constant;
}

// A row with a root of 0 is not searched on, so its score may be wrong.
void TermSearch::add_last_term(double* scores) {
  const std::size_t n = span_.size;
  const auto in_units = [&](double step) { return static_cast<float>(step / rows_.unit); };
  const auto gates = array_of(inside_.data(), n) / array_of(span_.roots, n).max(1e-20f);
  const auto line = array_of(line_.gain > 0 ? values_of(line_.tree) : span_.roots, n) -
                    static_cast<float>(steps_.centre);
  array_of(scratch_.data(), n) = (in_units(steps_.level) + in_units(steps_.slope) * line) * gates;
  array_of(scores, n) += array_of(scratch_.data(), n).cast<double>() * rows_.unit + steps_.constant;
}

}  // namespace semgp::detail
