#include "laws/batch.hpp"

namespace semgp::detail::laws {

Batch::Batch(const std::vector<Doubles>& inputs) : count(inputs[0].size()), length(padded(count)) {
  constexpr double kForZero = 1e-160, kOtherForZero = 1e-120;  // whose squares are still doubles
  for (const Doubles& x : inputs) {
    const bool negative = !x.empty() && *std::min_element(x.begin(), x.end()) < 0;
    const bool has_zero = std::find(x.begin(), x.end(), 0.0) != x.end();
    const std::size_t size = padded(x.size());
    Buffer &value = values.emplace_back(size), &log = logs.emplace_back(size);
    Buffer& sign = signs.emplace_back(negative ? Buffer(size) : Buffer());
    Buffer& other = other_logs.emplace_back(has_zero ? Buffer(size) : Buffer());
    for (std::size_t i = 0; i < size; ++i) {
      value[i] = x[std::min(i, count - 1)];
      log[i] = std::log(std::max(std::abs(value[i]), kForZero));
      if (has_zero) other[i] = value[i] == 0 ? std::log(kOtherForZero) : log[i];
      if (negative) sign[i] = value[i] < 0 ? -1 : 1;
    }
  }
}

Target::Target(Doubles y, Doubles root_weights, double soft)
    : values(std::move(y)), weights(std::move(root_weights)), softening(soft) {
  double total = 0, shift = 0, squares = 0, deviations = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (softening > 0) weights[i] /= std::hypot(1, values[i] / softening);
    total += weights[i] * weights[i];
    shift += weights[i] * weights[i] * (values[i] - values[0]);
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    squares += std::pow(weights[i] * values[i], 2);
    deviations += std::pow(weights[i] * (values[i] - values[0] - shift / total), 2);
  }
  const double whole = deviations > 0 ? std::min(squares, kMostOffset * deviations)
                       : squares > 0  ? squares
                                      : 1;
  for (double& weight : weights) weight /= std::sqrt(whole);
  exact_loss = kExactLoss + kLostToStorage * kLostToStorage * squares / whole;
  variance = deviations / whole;
}

double Target::noise_variance(double loss, std::size_t constants) const {
  const double spare_rows = static_cast<double>(values.size()) - static_cast<double>(constants);
  return std::max(loss / std::max(1.0, spare_rows), least_variance);
}

Target target_under(Noise noise, const Doubles& y, Doubles root_weights, double least) {
  constexpr double kNoSoftening = 1e-8;
  if (noise == Noise::absolute) return {y, root_weights};
  if (noise == Noise::relative) return {y, root_weights, least};
  if (noise != Noise::log) {
    const bool counts = noise == Noise::counts;
    for (std::size_t i = 0; counts && i < y.size(); ++i)
      root_weights[i] /= std::sqrt(y[i] + kCountOffset);
    Target target(y, root_weights);
    target.counts = counts;
    target.least_variance = std::pow(target.weights[0] / root_weights[0], 2);
    return target;
  }
  Target target(y, root_weights, kNoSoftening * least);
  target.log_scale = true;
  // The best constant leaves the sum of (w y)^2 (log|y| - their mean)^2, and a wrong sign 1 more.
  double mean = 0, squares = 0, total = 0;
  for (const double value : y) mean += std::log(std::abs(value)) / static_cast<double>(y.size());
  for (std::size_t i = 0; i < y.size(); ++i) {
    total += std::pow(target.weights[i] * y[i], 2);
    squares += std::pow(target.weights[i] * y[i] * (std::log(std::abs(y[i])) - mean), 2);
  }
  const auto [low, high] = std::minmax_element(y.begin(), y.end());
  target.variance = squares + (*low < 0 && *high > 0 ? total : 0);
  return target;
}

}  // namespace semgp::detail::laws
