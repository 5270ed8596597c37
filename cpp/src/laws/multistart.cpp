// The linear constants are solved for at every point (variable projection: Golub and Pereyra 1973).
// The others are drawn from the inputs' scales, descended from, and redrawn one or two at a time.
#include "laws/multistart.hpp"

#include "laws/dice.hpp"
#include "support/arrays.hpp"

namespace semgp::detail::laws {
namespace {

using Eigen::VectorXd;

constexpr std::size_t kStarts = 10, kRedrawsForEach = 3, kDrawsForADescent = 40;
constexpr int kShortDescent = 20, kLongDescent = 300;

class Landscape {
 public:
  Landscape(const Family& family, const Sheet& sheet, const Target& target, bool projects)
      : family_(family), fitter_(sheet, target) {
    for (std::size_t k = 0; k < family.linear.size(); ++k)
      (projects && family.linear[k] ? solved_ : moved).push_back(static_cast<Eigen::Index>(k));
  }

  // Sets the linear constants. It is empty where the law has no value.
  VectorXd residual_at(VectorXd& constants) {
    for (const Eigen::Index k : solved_) constants[k] = 0;
    const VectorXd base = plain_residual(constants);
    if (solved_.empty() || !base.size()) return base;
    // A column is a difference of two residuals, so the step must be large enough to show.
    constexpr double kStep = 0x1p100;
    Eigen::MatrixXd design(base.size(), solved_.size());
    for (Eigen::Index c = 0; c < design.cols(); ++c) {
      VectorXd stepped = constants;
      stepped[solved_[static_cast<std::size_t>(c)]] = kStep;
      const VectorXd other = plain_residual(stepped);
      if (!other.size()) return other;
      design.col(c) = (base - other) / kStep;
    }
    const VectorXd scales = design.colwise().norm().cwiseMax(1e-100).cwiseInverse();
    design *= scales.asDiagonal();
    Eigen::MatrixXd gram = design.transpose() * design;
    gram.diagonal().array() += 1e-14;
    const VectorXd steps = gram.llt().solve(design.transpose() * base);
    for (Eigen::Index c = 0; c < design.cols(); ++c)
      constants[solved_[static_cast<std::size_t>(c)]] = steps[c] * scales[c];
    return base - design * steps;
  }

  Minimum at(VectorXd constants) {
    const VectorXd residual = residual_at(constants);
    return {constants, residual.size() && residual.allFinite() ? residual.squaredNorm() : HUGE_VAL};
  }

  // Levenberg-Marquardt, with slopes from differences.
  Minimum descend(Minimum from, int steps, double least_gain) {
    constexpr double kDifference = 1e-7, kFirstDamping = 1e-3, kLeastDamping = 1e-15,
                     kMostDamping = 1e6;
    double damping = kFirstDamping;
    for (double before = HUGE_VAL; steps > 0 && from.loss < (1 - least_gain) * before; --steps) {
      const VectorXd residual = residual_at(from.constants);
      Eigen::MatrixXd jacobian =
          Eigen::MatrixXd::Zero(residual.size(), static_cast<Eigen::Index>(moved.size()));
      for (Eigen::Index c = 0; c < jacobian.cols(); ++c) {
        VectorXd stepped = from.constants;
        double& value = stepped[moved[static_cast<std::size_t>(c)]];
        const double change = kDifference * (value == 0 ? 1 : value);
        value += change;
        if (const VectorXd other = residual_at(stepped); other.size())
          jacobian.col(c) = (residual - other) / change;
      }
      const VectorXd scales = jacobian.colwise().norm().cwiseMax(1e-100).cwiseInverse();
      const Eigen::MatrixXd scaled = jacobian * scales.asDiagonal();
      Eigen::MatrixXd gram = scaled.transpose() * scaled;
      for (before = from.loss; from.loss == before && damping < kMostDamping; damping *= 10) {
        gram.diagonal().setConstant(1 + damping);
        const VectorXd step = gram.llt().solve(scaled.transpose() * residual).cwiseProduct(scales);
        VectorXd stepped = from.constants;
        for (Eigen::Index c = 0; c < step.size(); ++c)
          stepped[moved[static_cast<std::size_t>(c)]] += step[c];
        if (Minimum next = at(stepped); next.loss < before) from = std::move(next);
      }
      damping = std::max(damping / 100, kLeastDamping);
      from.jacobian = std::move(jacobian);
    }
    return from;
  }

  std::vector<Eigen::Index> moved;

 private:
  VectorXd plain_residual(const VectorXd& constants) {
    if (fitter_.loss(family_.law_at(constants)) == HUGE_VAL) return {};
    return array_of(fitter_.residual(), fitter_.sheet.count);
  }

  const Family& family_;
  Fitter fitter_;
  std::vector<Eigen::Index> solved_;
};

// A place among the rows, or a power of a distance between them, or of the target's size.
double draw_constant(const Family& family, const Table& table, Random& random) {
  constexpr double kPowers[] = {1, 1, -1, -1, -1, 0, 0, 0, 2, -2, -3};
  constexpr double kOfTarget = 0.1, kPlace = 0.2, kNegative = 0.25, kSpread = 8;
  const Column& x =
      random.chance(kOfTarget) ? table.target : table.inputs[one_of(family.inputs, random)];
  const double place = one_of(x, random), distance = std::abs(place - one_of(x, random));
  if (random.chance(kPlace)) return place;
  const double size = std::pow(random.coin() ? distance : std::abs(place), one_of(kPowers, random));
  const double spread = random.log_uniform(1 / kSpread, kSpread);
  return random.chance(kNegative) ? -size * spread : size * spread;
}

}  // namespace

std::optional<Minimum> least_squares(const Family& family, const Evidence& evidence,
                                     const Target& target, Random& random,
                                     const std::function<void()>& poll) {
  constexpr double kRoughGain = 1e-3, kFineGain = 1e-11;
  const Table& table = evidence.table;
  const Table::Sample sample = table.sample(random, kFewRows, target.softening);
  Landscape landscape(family, sample.sheet, sample.target, true);
  const auto redrawn = [&](const Minimum& from, bool all) {
    poll();
    Minimum best{from.constants};
    for (std::size_t draw = 0; draw < kDrawsForADescent && !landscape.moved.empty(); ++draw) {
      VectorXd constants = from.constants;
      for (std::size_t k = 0, count = all ? landscape.moved.size() : 1 + random.below(2); k < count;
           ++k) {
        double& constant = constants[all ? landscape.moved[k] : one_of(landscape.moved, random)];
        constant = draw_constant(family, table, random);
      }
      if (Minimum next = landscape.at(constants); next.loss < best.loss) best = std::move(next);
    }
    return landscape.descend(best, kShortDescent, kRoughGain);
  };
  Minimum best = landscape.at(VectorXd::Ones(static_cast<Eigen::Index>(family.linear.size())));
  for (std::size_t start = 0; start < kStarts; ++start) {
    Minimum own = redrawn(best, true);
    for (std::size_t k = 0; k < kRedrawsForEach * landscape.moved.size(); ++k) {
      if (Minimum next = redrawn(own, own.loss == HUGE_VAL); next.loss < own.loss)
        own = std::move(next);
    }
    own = landscape.descend(own, kLongDescent, kFineGain);
    if (own.loss < best.loss) best = std::move(own);
  }
  Landscape whole(family, evidence.sheet, target, false);
  best = whole.descend(whole.at(best.constants), kLongDescent, kFineGain);
  if (best.loss == HUGE_VAL) return {};
  return best;
}

}  // namespace semgp::detail::laws
