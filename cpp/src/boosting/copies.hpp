#pragma once

#include <vector>

#include "problem/problem.hpp"

namespace semgp::detail {

// A number for each row, which it shares with the rows that are mere copies of it. It is empty if
// no row has any.
std::vector<double> find_copies(const Problem& problem);

}  // namespace semgp::detail
