// The losses. Those of regression have the meanings of scikit-learn's gradient boosting.
#include "problem/objective.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/link.hpp"
#include "problem/quantile.hpp"
#include "semgp/detail/fields.hpp"
#include "support/arrays.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

// A residual counts as at most so many units in validation, and in a step's curvature.
constexpr double kWildResidual = 1e3, kLongestStep = 1e9;
constexpr double kFarOverMedian = 30;  // the 98% quantile of Cauchy noise is so many medians

template <class RowLoss>
double sum_of(const double* weights, std::size_t n, RowLoss row_loss) {
  double sum = 0;
  for (std::size_t i = 0; i < n; ++i) {
    if (!weights || weights[i] > 0) sum += (weights ? weights[i] : 1) * row_loss(i);
  }
  return sum;
}

void set_row(const NewtonStep& step, std::size_t output, std::size_t i, double gradient,
             double curvature) {
  const double root = std::sqrt(curvature);
  step.roots[output][i] = step.root_weights[i] * static_cast<float>(root);
  step.residuals[output][i] =
      step.root_weights[i] * static_cast<float>(gradient / (root * step.unit));
}

// A quantile of the residuals that are not 0, from the first rows: boosting has shuffled them.
double residual_quantile(const double* scores, const double* target, std::size_t n,
                         const NewtonStep& step, double share) {
  std::vector<double> residuals;
  for (std::size_t i = 0; i < n && residuals.size() < 512; ++i) {
    if (step.root_weights[i] > 0 && target[i] != scores[i])
      residuals.push_back(std::abs(target[i] - scores[i]));
  }
  if (residuals.empty()) return step.unit;
  const auto place = residuals.begin() +
                     static_cast<std::ptrdiff_t>(share * static_cast<double>(residuals.size() - 1));
  std::nth_element(residuals.begin(), place, residuals.end());
  return std::max(*place, 1e-12 * step.unit);
}

class OfData : public Objective {
 public:
  explicit OfData(const TrainingData& data) : data_(data) {}

 protected:
  template <class Rule>
  void require_targets(const char* demand, Rule rule) const {
    for (const auto& [name, values] :
         {std::pair{"y", data_.data.target}, {"the eval y", data_.data.eval_target}}) {
      for (std::size_t i = 0; i < values.size; ++i) {
        require(rule(values[i]), name, " is ", values[i], " at row ", i, " (counting from 0), but ",
                demand);
      }
    }
  }

  const TrainingData& data_;
};

struct SquaredError : OfData {
  using OfData::OfData;
  double unit() const override { return data_.spread; }
  std::vector<double> start() const override { return {data_.mean}; }
  VectorKernels::Loss kernel(const VectorKernels& k) const override { return k.squared_error; }
  double loss(Scores scores, const double* target, const double* weights,
              std::size_t n) const override {
    return kernel(kernels().doubles)(scores[0], target, weights, n);
  }
  double error(double mean_loss) const override { return std::sqrt(mean_loss); }
  void linearise(Scores scores, const double* target, std::size_t n,
                 const NewtonStep& step) const override {
    const auto residuals = (array_of(target, n) - array_of(scores[0], n)) * (1 / step.unit);
    array_of(step.roots[0], n) = array_of(step.root_weights, n);
    array_of(step.residuals[0], n) = array_of(step.root_weights, n) * residuals.cast<float>();
  }
};

// The pinball loss has no curvature. A parabola of curvature 1 / (|r| + d) lies nearly above it at
// a residual r (Hunter and Lange 2000), so steps are as long as the residuals nearby, and an
// outlier pulls no harder than any other row. Gradient and curvature are both scaled by d here.
struct Pinball : OfData {
  Pinball(const TrainingData& data, double share) : OfData(data), quantile(share) {}
  // The median distance from the median, of the targets that differ from it.
  double unit() const override {
    if (!unit_) unit_ = distance_quantile(0.5);
    return *unit_;
  }
  std::optional<double> coverage() const override { return quantile; }
  std::vector<double> start() const override {
    if (!start_) start_ = target_quantile(quantile);
    return {*start_};
  }
  double loss(Scores scores, const double* target, const double* weights,
              std::size_t n) const override {
    return capped_loss(scores, target, weights, n, HUGE_VAL);
  }
  double validation_loss(Scores scores, const double* target, const double* weights,
                         std::size_t n) const override {
    // Two far targets, or a hundredth of them, may be mistakes. More are a regime, which counts.
    if (!cap_) {
      const double share = std::clamp(1 - 2.5 / data_.all_rows, 0.5, 0.99);
      cap_ = std::max(kWildResidual * unit(), 2 * distance_quantile(share));
    }
    return capped_loss(scores, target, weights, n, *cap_);
  }
  void linearise(Scores scores, const double* target, std::size_t n,
                 const NewtonStep& step) const override {
    const double d = residual_quantile(scores[0], target, n, step, 0.5);
    // Once most rows are fitted d is tiny, and a term's ridge penalty would stall the others.
    const double far = residual_quantile(scores[0], target, n, step, 0.98);
    const double scale = std::clamp(far / kFarOverMedian, d, kLongestStep * d);
    for (std::size_t i = 0; i < n; ++i) {
      const double residual = target[i] - scores[0][i];
      set_row(step, 0, i, residual == 0 ? 0 : 2 * scale * (quantile - (residual < 0)),
              scale / (std::min(std::abs(residual), kLongestStep * d) + d));
    }
  }
  double quantile;

 private:
  double target_quantile(double share) const {
    return weighted_quantile(data_.target.data(), data_.weights(), data_.rows, share,
                             data_.reducer);
  }
  double distance_quantile(double share) const {
    const double median = target_quantile(0.5);
    std::vector<double> distances(data_.rows), differs(data_.rows);
    for (std::size_t i = 0; i < data_.rows; ++i) {
      distances[i] = std::abs(data_.target[i] - median);
      differs[i] = distances[i] > 0;
    }
    return weighted_quantile(distances.data(), differs.data(), data_.rows, share, data_.reducer);
  }
  double capped_loss(Scores scores, const double* target, const double* weights, std::size_t n,
                     double cap) const {
    return sum_of(weights, n, [&](std::size_t i) {
      const double residual = std::clamp(target[i] - scores[0][i], -cap, cap);
      return residual * (quantile - (residual < 0));
    });
  }
  // Only boosting asks for these, and first on the calling thread.
  mutable std::optional<double> unit_, cap_, start_;
};

struct AbsoluteError : Pinball {
  explicit AbsoluteError(const TrainingData& data) : Pinball(data, 0.5) {}
  std::optional<double> coverage() const override { return std::nullopt; }
  double validation_loss(Scores scores, const double* target, const double* weights,
                         std::size_t n) const override {
    return 2 * Pinball::validation_loss(scores, target, weights, n);
  }
  VectorKernels::Loss kernel(const VectorKernels& k) const override { return k.absolute_error; }
  double loss(Scores scores, const double* target, const double* weights,
              std::size_t n) const override {
    return kernel(kernels().doubles)(scores[0], target, weights, n);
  }
};

// Squared up to the 0.9 quantile of the residuals, and absolute beyond (Friedman 2001). That
// quantile moves as the fit goes, so generations are compared by their absolute error.
struct Huber : AbsoluteError {
  using AbsoluteError::AbsoluteError;
  void linearise(Scores scores, const double* target, std::size_t n,
                 const NewtonStep& step) const override {
    const double bend = residual_quantile(scores[0], target, n, step, 0.9);
    for (std::size_t i = 0; i < n; ++i) {
      const double residual = target[i] - scores[0][i];
      set_row(step, 0, i, std::clamp(residual, -bend, bend),
              bend / std::clamp(std::abs(residual), bend, kLongestStep * bend));
    }
  }
};

// The deviance of a mean m = exp(score). Where y > m, the curvature is taken halfway to y, which
// keeps a step below 2.
struct Deviance : OfData {
  Deviance(const TrainingData& data, bool of_counts) : OfData(data), poisson(of_counts) {
    require_targets(poisson ? "the poisson loss needs y >= 0" : "the gamma loss needs y > 0",
                    [this](double y) { return y > 0 || (poisson && y == 0); });
    require(data.mean > 0, "y is 0 in every row, but the poisson loss needs a positive mean");
    require(std::abs(std::log(data.mean)) < 60,
            "the mean of y must be between 1e-26 and 1e26 for this loss");
  }
  Link link() const override { return Link::exp; }
  std::vector<double> start() const override { return {std::log(data_.mean)}; }
  double loss(Scores scores, const double* target, const double* weights,
              std::size_t n) const override {
    return 2 * sum_of(weights, n, [&](std::size_t i) {
             const double y = target[i], m = prediction_of(Link::exp, scores[0] + i, 1);
             return poisson ? (y > 0 ? y * std::log(y / m) : 0) - y + m
                            : y / m - 1 - std::log(y / m);
           });
  }
  void linearise(Scores scores, const double* target, std::size_t n,
                 const NewtonStep& step) const override {
    for (std::size_t i = 0; i < n; ++i) {
      const double y = target[i], m = prediction_of(Link::exp, scores[0] + i, 1);
      const double unit = poisson ? data_.mean : m;
      set_row(step, 0, i, (y - m) / unit, std::clamp(std::max(m, (y + m) / 2) / unit, 1e-12, 1e12));
    }
  }
  bool poisson;
};

struct LogLoss : OfData {
  explicit LogLoss(const TrainingData& data) : OfData(data), count(data.data.classes.size()) {
    const auto limit = static_cast<double>(count ? count : kMaxClasses);
    require(count <= kMaxClasses, "there may be at most ", kMaxClasses, " classes, got ", count);
    require_targets("a class is a whole number from 0, below the count of classes",
                    [&](double y) { return y >= 0 && y < limit && y == std::floor(y); });
    for (const VectorView values : {data.data.target, data.data.eval_target}) {
      for (const double y : values) count = std::max(count, static_cast<std::size_t>(y) + 1);
    }
    count = static_cast<std::size_t>(data.reducer.max(static_cast<double>(count)));
    require(count >= 2, "y has only one class");
  }
  Link link() const override { return count == 2 ? Link::logistic : Link::softmax; }
  std::size_t outputs() const override { return count == 2 ? 1 : count; }
  std::size_t classes() const override { return count; }

  std::vector<double> start() const override {
    std::vector<double> totals(count);
    for (std::size_t i = 0; i < data_.rows; ++i) {
      totals[static_cast<std::size_t>(data_.target[i])] += data_.weighted ? data_.weights()[i] : 1;
    }
    data_.reducer.sum(totals.data(), count);
    for (double& total : totals) total = std::log((total + 1e-3) / data_.all_rows);
    return count == 2 ? std::vector{totals[1] - totals[0]} : totals;
  }
  double loss(Scores scores, const double* target, const double* weights,
              std::size_t n) const override {
    std::vector<double> p(count);
    return sum_of(weights, n, [&](std::size_t i) {
      probabilities_of(link(), scores[0] + i, outputs(), scores.stride, p.data());
      return -std::log(std::max(p[static_cast<std::size_t>(target[i])], 1e-300));
    });
  }
  // The gradient is y - p, and the curvature p (1 - p).
  void linearise(Scores scores, const double* target, std::size_t n,
                 const NewtonStep& step) const override {
    std::vector<double> p(count);
    for (std::size_t i = 0; i < n; ++i) {
      probabilities_of(link(), scores[0] + i, outputs(), scores.stride, p.data());
      for (std::size_t output = 0, k = count - outputs(); k < count; ++k, ++output) {
        set_row(step, output, i, (target[i] == static_cast<double>(k)) - p[k],
                std::max(p[k] * (1 - p[k]), 1e-6));
      }
    }
  }
  std::size_t count;
};

template <class Kind, bool... flags>
std::unique_ptr<Objective> make(const TrainingData& data, double quantile) {
  if constexpr (std::is_same_v<Kind, Pinball>) {
    return std::make_unique<Kind>(data, quantile);
  } else {
    return std::make_unique<Kind>(data, flags...);
  }
}

struct LossRow {
  const char *name, *error_name;
  std::unique_ptr<Objective> (*make)(const TrainingData&, double quantile);
};

// In the order of Loss. A value without a row has no name, so validation refuses it.
constexpr LossRow kLosses[] = {
    {"squared_error", "RMSE", make<SquaredError>},
    {"absolute_error", "MAE", make<AbsoluteError>},
    {"huber", "MAE", make<Huber>},
    {"quantile", "pinball loss", make<Pinball>},
    {"poisson", "poisson deviance", make<Deviance, true>},
    {"gamma", "gamma deviance", make<Deviance, false>},
    {"log_loss", "log loss", make<LogLoss>},
};

}  // namespace

Names names_of(Loss) {
  Names names;
  for (const LossRow& row : kLosses) names.emplace_back(row.name);
  return names;
}

std::string error_name(Loss loss) { return kLosses[static_cast<std::size_t>(loss)].error_name; }

std::unique_ptr<Objective> make_objective(Loss loss, double quantile, const TrainingData& data) {
  require(loss == Loss::log_loss || data.data.classes.empty(),
          "classes need boosted GSGP with log_loss");
  return kLosses[static_cast<std::size_t>(loss)].make(data, quantile);
}

}  // namespace semgp::detail
