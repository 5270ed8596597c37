#pragma once

#include <cstddef>

#include "support/buffer.hpp"

namespace semgp::detail {

// Throws OutOfMemory, with the size, if the machine could never hold this many doubles.
// An overcommitting system would grant them, and kill the process later.
void check_memory(double doubles, const char* purpose);

// Room for `vectors` vectors of `length`, or OutOfMemory.
Buffer allocate(std::size_t vectors, std::size_t length, const char* purpose);

}  // namespace semgp::detail
