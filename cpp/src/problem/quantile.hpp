#pragma once

#include <cstddef>

#include "support/reducer.hpp"

namespace semgp::detail {

// The least of all ranks' values that has `share` of the weight at or under it, or 0 if there is no
// weight. `weights` may be null.
double weighted_quantile(const double* values, const double* weights, std::size_t n, double share,
                         const Reducer& reducer);

}  // namespace semgp::detail
