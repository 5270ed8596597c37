#pragma once

#include <vector>

#include "boosting/search_rows.hpp"

namespace semgp::detail {

// A linear function of the features. The last slope is the constant.
using Slopes = std::vector<double>;

// A ridge regression for each individual and each of its outputs in turn, on the rows that it sees.
// One penalty serves all: the one that does best on the rows that they are judged on.
std::vector<Slopes> fit_linear_starts(const SearchRows& rows, const Workers& workers);

}  // namespace semgp::detail
