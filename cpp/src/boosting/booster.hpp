#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "boosting/term_search.hpp"

namespace semgp::detail {

// Past this many rows, data is long: terms are fitted on a span of the rows.
constexpr std::size_t kSpanRows = 65536;

// What one individual gains in one round, for one output.
struct Gains {
  std::vector<Program> terms;  // one for each generation
  double constant;
};

// Takes an individual through some generations. One thread at a time may use it.
class Booster {
 public:
  Booster(const SearchRows& rows, const BoostedSettings& settings);

  // From generation `done` to `last`. `trees` and `gains` have one for each output.
  void run(std::size_t individual, std::uint64_t seed, std::uint64_t slot, std::size_t done,
           std::size_t last, Scores scores, TreeSource* trees, Gains* gains);

 private:
  const SearchRows& rows_;
  const std::size_t outputs_, size_, stride_;
  TermSearch search_;
  FloatBuffer root_weights_, roots_, residuals_;
  Buffer scores_;  // on the span
};

}  // namespace semgp::detail
