#pragma once

#include "laws/atoms.hpp"

namespace semgp::detail::laws {

// Changes one term of a law, at any depth. `donor` is another law to borrow from.
// Returns whether the outer coefficients must be fitted anew. To `shorten` a law that is exact,
// most moves only rewrite it.
bool make_move(Sum& law, const Sum& donor, Fitter& fitter, Atoms& atoms, Random& random,
               bool shorten);

}  // namespace semgp::detail::laws
