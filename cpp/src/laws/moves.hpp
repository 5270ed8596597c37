#pragma once

#include "laws/atoms.hpp"

namespace semgp::detail::laws {

// Changes one term of a law, at any depth. `donor` is another law to borrow from.
// Returns whether the outer coefficients must be fitted anew.
bool make_move(Sum& law, const Sum& donor, Fitter& fitter, Atoms& atoms, Random& random);

}  // namespace semgp::detail::laws
