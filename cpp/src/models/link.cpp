#include "models/link.hpp"

#include <algorithm>
#include <cmath>

#include "trees/graph.hpp"

namespace semgp::detail {

double prediction_of(Link link, const double* scores, std::size_t count, std::size_t stride) {
  if (link == Link::identity) return scores[0];
  if (link == Link::exp) return std::exp(std::clamp(scores[0], -kExpLimit, kExpLimit));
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

std::vector<std::size_t> append_link(Graph& graph, Link link,
                                     const std::vector<std::size_t>& scores) {
  const auto put = [&](const Program& program) { return add_statement(graph, program).index; };
  const Token first = reference(scores[0]);
  if (link == Link::identity) return scores;
  if (link == Link::exp) return {put({first, {Op::exp}})};
  if (link == Link::logistic)
    return {put({constant(0), first, {Op::subtract}, {Op::logistic}}),
            put({first, {Op::logistic}})};

  Program highest{first}, total{constant(0)};
  for (std::size_t k = 1; k < scores.size(); ++k)
    append(highest, {reference(scores[k]), {Op::max}});
  const Token top = add_statement(graph, highest);
  std::vector<std::size_t> chances;
  for (const std::size_t score : scores) {
    chances.push_back(put({reference(score), top, {Op::subtract}, {Op::exponential}}));
    append(total, {reference(chances.back()), {Op::add}});
  }
  const Token sum = add_statement(graph, total);
  for (std::size_t& chance : chances) chance = put({reference(chance), sum, {Op::divide}});
  return chances;
}

bool suits(Link link, std::size_t scores, std::size_t classes) {
  if (link == Link::softmax) return classes == scores;
  return scores == 1 && classes == (link == Link::logistic ? 2 : 0);
}

}  // namespace semgp::detail
