#include "laws/sheet.hpp"

#include <algorithm>

namespace semgp::detail::laws {

Sheet::Sheet(const std::vector<Column>& inputs) : count(inputs[0].size()), length(padded(count)) {
  constexpr double kForZero = 1e-160;
  for (const Column& x : inputs) {
    const bool negative = *std::min_element(x.begin(), x.end()) < 0;
    Buffer &value = values.emplace_back(length), &log = logs.emplace_back(length);
    Buffer& sign = signs.emplace_back(negative ? Buffer(length) : Buffer());
    for (std::size_t i = 0; i < length; ++i) {
      value[i] = x[std::min(i, count - 1)];
      log[i] = std::log(std::max(std::abs(value[i]), kForZero));
      if (negative) sign[i] = value[i] < 0 ? -1 : 1;
    }
  }
}

Target::Target(Column y, Column root_weights, double soft)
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

}  // namespace semgp::detail::laws
