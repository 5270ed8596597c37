// How a model knows its training rows again, in any order: a Bloom (1970) filter of their hashes.
// Of long data it follows only those whose hashes are low, so it stays small.
#pragma once

#include <string>
#include <vector>

#include "problem/problem.hpp"

namespace semgp::detail {

std::string row_filter_of(const Problem& problem);

// How a problem's rows stand to those of a model that has such a filter.
struct RowHistory {
  RowHistory() = default;
  RowHistory(const Problem& problem, const std::vector<double>& originals, const Summary& of_model);

  std::vector<bool> is_new;  // of each row: whether it is known to be. Empty without a filter.
  double new_share = 0;
  bool has_old_rows = false;  // nearly all of them
};

}  // namespace semgp::detail
