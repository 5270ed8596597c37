#pragma once

#include <vector>

#include "boosting/search_rows.hpp"

namespace semgp::detail {

// A linear function of the features. The last slope is the constant.
using Slopes = std::vector<double>;

// A ridge regression for each individual and each of its outputs in turn, on the rows that it sees.
// One penalty serves all: the one that does best on the rows that they are validated on. It is
// found a step at a time, since on a wide table the whole path takes as long as many generations.
class RidgePath {
 public:
  RidgePath(const SearchRows& rows, const Workers& workers);
  RidgePath(const RidgePath&) = delete;
  ~RidgePath();

  void step();
  std::size_t steps() const { return steps_; }
  bool finished() const { return paths_.empty(); }
  const std::vector<Slopes>& best() const { return best_; }  // empty if no loss was finite

 private:
  struct Path;

  const SearchRows& rows_;
  const Workers& workers_;
  std::vector<Path> paths_;  // those that still gain
  std::vector<Slopes> best_;
  double least_loss_ = HUGE_VAL;
  std::size_t steps_ = 0;
};

}  // namespace semgp::detail
