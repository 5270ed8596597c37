#pragma once

#include "laws/law.hpp"

namespace semgp::detail::laws {

// Rewrites a law in its simplest form, with the same values. Returns whether the grammar allows it.
bool tidy(Sum& law, const Grammar& grammar);

// sum ^ power, multiplied out, for a power of 1 or 2.
Sum expanded(const Sum& sum, double power);

}  // namespace semgp::detail::laws
