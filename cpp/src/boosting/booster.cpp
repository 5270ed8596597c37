#include "boosting/booster.hpp"

#include <algorithm>

namespace semgp::detail {
namespace {

// Among this many inputs, random draws rarely find those that matter, so they are scored.
constexpr std::size_t kManyInputs = 400;
constexpr std::size_t kScoreEvery = 30;

}  // namespace

Booster::Booster(const SearchRows& rows, const BoostedSettings& settings)
    : rows_(rows),
      outputs_(rows.problem.objective->outputs()),
      size_(std::min(rows.count, kSpanRows)),
      stride_(padded<float>(size_)),
      search_(rows, settings, size_),
      root_weights_(size_),
      roots_(FloatBuffer::zeros(outputs_ * stride_)),
      residuals_(FloatBuffer::zeros(outputs_ * stride_)),
      scores_(outputs_ * stride_) {}

void Booster::run(std::size_t individual, std::uint64_t seed, std::uint64_t slot, std::size_t done,
                  std::size_t last, Scores scores, TreeSource* trees, Gains* gains) {
  const std::size_t line = padded<float>(1);
  const std::size_t first =
      Random(seed, done + 1, slot, Purpose::span).below((rows_.count - size_) / line + 1) * line;
  rows_.fill_root_weights(individual, first, size_, root_weights_.data());
  const std::uint32_t* order = &rows_.folds.order[first];
  for (std::size_t output = 0; output < outputs_; ++output) {
    for (std::size_t i = 0; i < size_; ++i)
      scores_[output * stride_ + i] = scores[output][order[i]];
    gains[output].terms.resize(last - done);
    gains[output].constant = 0;
  }

  const NewtonStep step{
      root_weights_.data(), {roots_.data(), stride_}, {residuals_.data(), stride_}, rows_.unit};
  for (std::size_t generation = done + 1; generation <= last; ++generation) {
    rows_.problem.objective->linearise({scores_.data(), stride_}, rows_.target.data() + first,
                                       size_, step);
    Random random(seed, generation, slot);
    for (std::size_t output = 0; output < outputs_; ++output) {
      const Span span{first, size_, step.roots[output], step.residuals[output]};
      if (rows_.features > kManyInputs && generation % kScoreEvery == 1) {
        trees[output].favour_inputs(search_.score_inputs(span));
      }
      Program& term = gains[output].terms[generation - done - 1];
      term.clear();
      gains[output].constant += search_.find(random, span, trees[output], term);
      if (generation < last) search_.add_last_term(&scores_[output * stride_]);
    }
  }
}

}  // namespace semgp::detail
