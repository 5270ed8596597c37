// The penalty falls by a factor of 3 at a time. Each fit starts from the one before, and is one
// Newton step of the objective, solved by conjugate gradients on the normal equations (Hestenes and
// Stiefel 1952). That needs no Gram matrix, so it suits wide tables as well as long ones.
#include "boosting/linear_start.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/arrays.hpp"

namespace semgp::detail {
namespace {

constexpr std::size_t kMostRows = 16384, kMostIterations = 25, kPenalties = 13;
constexpr double kFirstPenalty = 3;  // for each row
constexpr float kTolerance = 1e-5f;  // of the squared gradient

class Ridge {
 public:
  Ridge(const SearchRows& rows, std::size_t individual)
      : rows_(rows),
        objective_(*rows.problem.objective),
        n_(rows.share_of(kMostRows)),
        stride_(padded<float>(n_)),
        outputs_(objective_.outputs()),
        root_weights_(n_),
        roots_(FloatBuffer::zeros(outputs_ * stride_)),
        residuals_(FloatBuffer::zeros(outputs_ * stride_)),
        image_(FloatBuffer::zeros(n_)),
        scores_(Buffer::zeros(outputs_ * stride_)),
        judged_weights_(Buffer::zeros(n_)) {
    rows.fill_root_weights(individual, 0, n_, root_weights_.data());
    for (std::size_t i = 0; i < n_; ++i)
      judged_weights_[i] = rows.folds.judged(i) == individual ? rows.weight(i) : 0;
    for (const double start : objective_.start()) {
      std::fill_n(&scores_[slopes.size() * stride_], n_, start);
      slopes.emplace_back(rows.features + 1).back() = start;
    }
  }

  void refit(double penalty_per_row) {
    objective_.linearise(
        {scores_.data(), stride_}, rows_.target.data(), n_,
        {root_weights_.data(), {roots_.data(), stride_}, {residuals_.data(), stride_}, rows_.unit});
    for (std::size_t output = 0; output < outputs_; ++output) solve(output, penalty_per_row);
  }

  double judged_loss() const {
    return objective_.loss({scores_.data(), stride_}, rows_.target.data(), judged_weights_.data(),
                           n_);
  }

  std::vector<Slopes> slopes;

 private:
  using Vector = Eigen::VectorXf;

  // image = X v, where X has a last column of ones.
  void multiply(const Vector& v) {
    auto image = array_of(image_.data(), n_);
    image = v[v.size() - 1];
    for (std::size_t j = 0; j < rows_.features; ++j)
      image += v[static_cast<Eigen::Index>(j)] * array_of(rows_.column(j), n_);
  }

  // X' (roots * values), through the kernel that sums over rows.
  Vector transposed(const float* roots, const float* values) const {
    std::vector<double> sums;
    for (std::size_t j = 0; j < rows_.features; ++j) {
      sums.push_back(
          kernels().score_line(rows_.column(j), roots, roots, values, stride_).with_residual);
    }
    sums.push_back(kernels().score_inside(roots, roots, values, stride_).with_residual);
    rows_.problem.reducer.sum(sums.data(), sums.size());
    return array_of(sums.data(), sums.size()).cast<float>();
  }

  float squared_norm(const float* values) const {
    return static_cast<float>(
        rows_.problem.reducer.sum(kernels().score_inside(values, values, values, stride_).squares));
  }

  // Minimises |roots X change - residuals|^2 + penalty |slopes + change|^2, but for the constant.
  void solve(std::size_t output, double penalty_per_row) {
    const float* roots = &roots_[output * stride_];
    float* residuals = &residuals_[output * stride_];
    auto known = array_of(slopes[output].data(), rows_.features + 1);
    Vector penalties =
        Vector::Constant(known.size(), static_cast<float>(penalty_per_row) * squared_norm(roots));
    penalties[known.size() - 1] = 0;
    const Vector before = (known / rows_.unit).cast<float>();
    Vector change = Vector::Zero(known.size()), direction = change;
    float first_norm = 0, last_norm = 1;
    for (std::size_t iteration = 0; iteration < kMostIterations; ++iteration) {
      const Vector gradient =
          transposed(roots, residuals) - penalties.cwiseProduct(before + change);
      const float norm = gradient.squaredNorm();
      first_norm = std::max(first_norm, norm);
      if (!(norm > kTolerance * first_norm)) break;
      direction = gradient + norm / std::exchange(last_norm, norm) * direction;
      multiply(direction);
      array_of(image_.data(), n_) *= array_of(roots, n_);
      const float length =
          norm / (squared_norm(image_.data()) + penalties.dot(direction.cwiseAbs2()));
      if (!std::isfinite(length)) break;
      change += length * direction;
      array_of(residuals, n_) -= length * array_of(image_.data(), n_);
    }
    multiply(change);
    known += change.array().cast<double>() * rows_.unit;
    array_of(&scores_[output * stride_], n_) +=
        array_of(image_.data(), n_).cast<double>() * rows_.unit;
  }

  const SearchRows& rows_;
  const Objective& objective_;
  std::size_t n_, stride_, outputs_;
  FloatBuffer root_weights_, roots_, residuals_, image_;
  Buffer scores_, judged_weights_;
};

}  // namespace

std::vector<Slopes> fit_linear_starts(const SearchRows& rows, const Workers& workers) {
  std::vector<Ridge> fits;
  for (std::size_t k = 0; k < rows.folds.individuals(); ++k) fits.emplace_back(rows, k);
  // Ranks reduce as they go, so there the fits stay on the calling thread.
  const double cost =
      rows.problem.reducer.shared()
          ? 0
          : 5 * static_cast<double>(fits.size() * rows.features * std::min(rows.count, kMostRows));
  std::vector<Slopes> best;
  double least = std::numeric_limits<double>::infinity(), penalty = kFirstPenalty;
  for (std::size_t tried = 0, misses = 0; tried < kPenalties && misses < 2; ++tried, penalty /= 3) {
    workers.for_each(fits.size(), cost, [&](std::size_t k, auto) { fits[k].refit(penalty); });
    double loss = 0;
    for (const Ridge& fit : fits) loss += fit.judged_loss();
    loss = rows.problem.reducer.sum(loss);
    misses = loss < 0.9999 * least ? 0 : misses + 1;
    if (!(loss < least)) continue;
    least = loss;
    best.clear();
    for (const Ridge& fit : fits) best.insert(best.end(), fit.slopes.begin(), fit.slopes.end());
  }
  return best;
}

}  // namespace semgp::detail
