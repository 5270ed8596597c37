// A few rows on which every weighted sum of some trees has the squared error that it has on many.
#pragma once

#include <cstddef>
#include <vector>

#include "problem/problem.hpp"
#include "support/workers.hpp"
#include "trees/program.hpp"

namespace semgp::detail {

constexpr std::size_t virtual_row_count(std::size_t trees) { return trees + 2; }

// Column by column: each tree, and then the target. Their means and covariances are those on all
// ranks' training rows, or eval rows. Empty if a value is too large to be squared.
std::vector<double> virtual_rows(const Problem& problem, bool of_eval_rows,
                                 const std::vector<Program>& trees, const Workers& workers);

}  // namespace semgp::detail
