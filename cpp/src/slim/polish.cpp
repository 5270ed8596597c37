// The parameters are the constant, and then each block's step and its factors' biases and weights.
// With the target standardised, the loss is |r|^2 + v |p|^2, where v is the residual's variance: a
// prior of unit variance, which fades as the fit improves (MacKay 1992).
#include "slim/polish.hpp"

#include <algorithm>
#include <cmath>

#include "support/arrays.hpp"

namespace semgp::detail {
namespace {

using Eigen::VectorXd;

// A step costs the rows times the square of the weights, so longer data gives a random sample.
constexpr std::size_t kMostPolishedRows = 5000;
constexpr std::size_t kDrawsPerBlock = 100;
constexpr double kLeastShare = 1e-12;   // of the variance, as a loss
constexpr double kIdleWeight = 0.05;    // only a smaller one is worth trying without
constexpr double kLeastGain = 1e-4;     // of the loss, in a step
constexpr double kDampingFactor = 2.5;  // the usual 10 overshoots in these long, curved valleys
constexpr double kProbe = 0.1;          // of a step, for its second derivative

// Calls visit(parameter, its unit, whether it is a factor's).
template <class Sum, class Visit>
void for_each_parameter(Sum& sum, double spread, Visit visit) {
  visit(sum.constant, spread, false);
  for (std::size_t b = 0; b < sum.blocks.size(); ++b) {
    visit(sum.steps[b], spread, false);
    for (std::size_t f = 0; f < sum.blocks[b].size; ++f) {
      auto& factor = sum.blocks[b].factors[f];
      if (factor.link == Factor::raw) continue;
      visit(factor.bias, 1.0, true);
      for (std::size_t k = 0; k < factor.size; ++k) visit(factor.weights[k], 1.0, true);
    }
  }
}

}  // namespace

Polisher::Polisher(const Context& context, const BlockSpace& space)
    : problem_(context.problem),
      space_(space),
      workers_(context.workers),
      evaluations_(context.run->evaluations),
      rows_{std::min(problem_.rows, kMostPolishedRows),
            padded(std::min(problem_.rows, kMostPolishedRows)),
            {}},
      target_(Buffer::zeros(rows_.length)),
      root_weights_(Buffer::zeros(rows_.length)),
      residual_(rows_.length),
      values_(rows_.length),
      scratch_(2 * Block::kMostFactors * rows_.length) {
  rows_.columns = Buffer::zeros(problem_.features() * rows_.length);
  Random random(context.seed, 0, 0, Purpose::span);
  for (std::size_t row = 0, i = 0; i < rows_.count; ++row) {
    if (random.below(problem_.rows - row) >= rows_.count - i) continue;  // Knuth's algorithm S
    for (std::size_t j = 0; j < problem_.features(); ++j)
      rows_.columns[j * rows_.length + i] = space.rows().column(j)[row];
    target_[i] = problem_.target[row];
    root_weights_[i++] = problem_.weighted ? std::sqrt(problem_.weights()[row]) : 1;
  }
}

std::size_t Polisher::weights_in(const std::vector<Block>& blocks) {
  std::size_t count = 0;
  const FittedSum sum{blocks, std::vector<double>(blocks.size())};
  for_each_parameter(sum, 1, [&](auto...) { ++count; });
  return count;
}

double Polisher::measure(const FittedSum& sum, double* residual) {
  ++evaluations_;
  const std::size_t n = rows_.length;
  array_of(residual, n) = array_of(target_.data(), n) - sum.constant;
  for (std::size_t b = 0; b < sum.blocks.size(); ++b) {
    space_.evaluate(sum.blocks[b], rows_, values_.data(), scratch_.data());
    kernels().add_scaled(values_.data(), -sum.steps[b], residual, n);
  }
  array_of(residual, n) *= array_of(root_weights_.data(), n) / problem_.spread;
  return kernels().dot(residual, residual, n);
}

void Polisher::differentiate(const FittedSum& sum) {
  ++evaluations_;
  const std::size_t n = rows_.length,
                    count = weights_in(sum.blocks) + NormalEquations::kSpareColumns;
  if (count > jacobian_room_) jacobian_ = Buffer::zeros((jacobian_room_ = count) * n);
  const auto roots = array_of(root_weights_.data(), n);
  const auto value = [&](std::size_t f) { return array_of(&scratch_[2 * f * n], n); };
  const auto slope = [&](std::size_t f) { return array_of(&scratch_[(2 * f + 1) * n], n); };
  std::size_t filled = 0;
  const auto next_column = [&] { return array_of(&jacobian_[filled++ * n], n); };
  next_column() = roots;
  for (std::size_t b = 0; b < sum.blocks.size(); ++b) {
    const Block& block = sum.blocks[b];
    auto by_step = next_column();
    by_step = roots;
    for (std::size_t f = 0; f < block.size; ++f) {
      const Factor::Link link = block.factors[f].link;
      space_.add_up(block.factors[f], rows_, slope(f).data());
      value(f) = slope(f);
      BlockSpace::squash(link, value(f).data(), n);
      if (link == Factor::bare) slope(f) = 1;
      if (link == Factor::sig) slope(f) = 1 - value(f).square();
      if (link == Factor::abs) slope(f) = -slope(f).sign() * value(f).square();
      if (link == Factor::bell) slope(f) *= -2 * value(f);
      by_step *= value(f);
    }
    for (std::size_t f = 0; f < block.size; ++f) {
      const Factor& factor = block.factors[f];
      if (factor.link == Factor::raw) continue;
      auto by_bias = next_column();
      by_bias = roots * slope(f) * (sum.steps[b] / problem_.spread);
      for (std::size_t other = 0; other < block.size; ++other) {
        if (other != f) by_bias *= value(other);
      }
      for (std::size_t k = 0; k < factor.size; ++k)
        next_column() = by_bias * array_of(rows_.column(factor.columns[k]), n);
    }
  }
}

double Polisher::polish(FittedSum& sum, int iterations, double damping, double prior) {
  const std::size_t n = rows_.length, count = weights_in(sum.blocks);
  const auto rows = static_cast<double>(rows_.count);
  double squares = measure(sum, residual_.data());
  VectorXd point(count), ridge(count);
  Eigen::Index at = 0;
  for_each_parameter(sum, problem_.spread, [&](double value, double unit, bool is_inner) {
    ridge[at] = at == 0 ? 0 : squares / rows * (is_inner ? prior : 1);
    point[at++] = value / unit;
  });
  const auto moved = [&](const VectorXd& step) {
    FittedSum other = sum;
    Eigen::Index k = 0;
    for_each_parameter(other, problem_.spread,
                       [&](double& value, double unit, bool) { value += unit * step[k++]; });
    return other;
  };
  const auto column = [&](Eigen::Index k) { return &jacobian_[static_cast<std::size_t>(k) * n]; };
  Buffer trial(n);

  Descent descent;
  descent.linearise = [&](NormalEquations& equations, double) {
    workers_.poll(0);
    if (!(squares > kLeastShare * rows)) return false;
    differentiate(sum);
    equations.set(jacobian_.data(), count, n, residual_.data(), workers_);
    equations.gram.diagonal().head(at) += ridge;
    equations.pull -= ridge.cwiseProduct(point);
    return true;
  };
  // f(p + h v) = f(p) + h J v + h^2 / 2 times the second derivative.
  descent.curvature = [&](const VectorXd& step) {
    measure(moved(kProbe * step), trial.data());
    array_of(trial.data(), n) = array_of(residual_.data(), n) - array_of(trial.data(), n);
    for (Eigen::Index k = 0; k < at; ++k)
      kernels().add_scaled(column(k), -kProbe * step[k], trial.data(), n);
    VectorXd pull(count);
    for (Eigen::Index k = 0; k < at; ++k)
      pull[k] = 2 / (kProbe * kProbe) * kernels().dot(column(k), trial.data(), n);
    return pull;
  };
  descent.attempt = [&](const VectorXd& step, double least) {
    FittedSum other = moved(step);
    const double found = measure(other, trial.data()),
                 loss = found + ridge.dot((point + step).cwiseAbs2());
    if (!(loss < least)) return loss;
    sum = std::move(other);
    point += step;
    squares = found;
    std::swap(residual_, trial);
    return loss;
  };
  descent.iterations = iterations;
  descent.tries = 12;
  descent.least_gain = kLeastGain;
  descent.damping = damping;
  descent.least_damping = 1e-13 * rows;
  descent.factor = kDampingFactor;
  descent.damps_by_column = false;
  descent.run(squares + ridge.dot(point.cwiseAbs2()));
  sum.loss = std::max(kLeastShare, squares / (rows - 1));
  return std::min(descent.damping, rows);
}

void Polisher::grow(FittedSum& sum, const std::vector<std::uint32_t>& columns, std::size_t factors,
                    Random& random) {
  const std::size_t n = rows_.length;
  const auto rows = static_cast<double>(rows_.count);
  const double squares = measure(sum, residual_.data());
  evaluations_ += kDrawsPerBlock;
  Block best;
  double best_gain = -1, best_step = 0;
  for (std::size_t draw = 0; draw < kDrawsPerBlock; ++draw) {
    const Block block = space_.draw_dense(random, columns, factors);
    space_.evaluate(block, rows_, values_.data(), scratch_.data());
    array_of(values_.data(), n) *= array_of(root_weights_.data(), n);
    const double match = kernels().dot(values_.data(), residual_.data(), n);
    const double step = match / (kernels().dot(values_.data(), values_.data(), n) + 1);
    if (step * match > best_gain)
      std::tie(best, best_gain, best_step) = std::tuple(block, step * match, step);
  }
  sum.blocks.push_back(best);
  sum.steps.push_back(best_step * problem_.spread);
  sum.loss = std::max(kLeastShare, (squares - best_gain) / (rows - 1));
}

void Polisher::prune(FittedSum& sum) {
  const auto loss_of = [&](const FittedSum& other) {
    return std::max(kLeastShare,
                    measure(other, residual_.data()) / static_cast<double>(rows_.count - 1));
  };
  const auto attempt = [&](FittedSum other) {
    other.loss = loss_of(other);
    const bool pays =
        space_.energy(other.blocks, other.loss) <= space_.energy(sum.blocks, sum.loss);
    if (pays) sum = std::move(other);
    return pays;
  };
  sum.loss = loss_of(sum);
  for (std::size_t b = sum.blocks.size(); b-- > 0; workers_.poll(0)) {
    FittedSum shorter = sum;
    shorter.remove(b);
    if (attempt(std::move(shorter))) continue;
    for (std::size_t f = 0; f < sum.blocks[b].size; ++f) {
      for (std::size_t k = sum.blocks[b].factors[f].size; k-- > 0;) {
        const Factor& factor = sum.blocks[b].factors[f];
        if (factor.size == 1 || std::abs(factor.weights[k]) > kIdleWeight) continue;
        FittedSum other = sum;
        Factor& fewer = other.blocks[b].factors[f];
        fewer.columns[k] = fewer.columns[--fewer.size];
        fewer.weights[k] = fewer.weights[fewer.size];
        attempt(std::move(other));
      }
    }
  }
}

}  // namespace semgp::detail
