// For each training row, how many individuals lie on each side of the target.
#pragma once

#include "evolution/population.hpp"

namespace semgp::detail {

// `counts` has room for the padded rows.
void tally(Population& population, VectorKernels::Tally kernel, const Problem& problem,
           const Workers& workers, double* counts);

}  // namespace semgp::detail
