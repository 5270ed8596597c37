#include "models/link.hpp"

#include <algorithm>
#include <cmath>

namespace semgp::detail {

double prediction_of(Link link, const double* scores, std::size_t count, std::size_t stride) {
  if (link == Link::identity) return scores[0];
  if (link == Link::exp) return std::exp(std::clamp(scores[0], -80.0, 80.0));
  if (link == Link::logistic) return scores[0] > 0;
  std::size_t best = 0;
  for (std::size_t k = 1; k < count; ++k)
    best = scores[k * stride] > scores[best * stride] ? k : best;
  return static_cast<double>(best);
}

// The logistic is the softmax of 0 and the score.
void probabilities_of(Link link, const double* scores, std::size_t count, std::size_t stride,
                      double* out) {
  const std::size_t first = link == Link::logistic;
  out[0] = 0;
  for (std::size_t k = 0; k < count; ++k) out[first + k] = scores[k * stride];
  double* const end = out + first + count;
  const double top = *std::max_element(out, end);
  double total = 0;
  for (double* p = out; p != end; ++p) {
    *p = *p == top ? 1 : std::exp(*p - top);
    total += *p;
  }
  for (double* p = out; p != end; ++p) *p /= total;
}

}  // namespace semgp::detail
