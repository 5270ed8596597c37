#pragma once

#include <cstddef>
#include <string>

#include "support/buffer.hpp"

namespace semgp::detail {

// The lowest memory limit, in bytes, of this process's control groups and those above them, as
// containers and Slurm set it. Infinity if there is none. `root` is for the tests.
double control_group_limit(const std::string& root = "");

// Throws OutOfMemory, with the size, if this process could never hold this many doubles more.
// An overcommitting system would grant them, and kill the process later.
void check_memory(double doubles, const char* purpose);

// For vectors that are visited in no order: with small pages, most visits would miss the TLB.
void prefer_huge_pages(double* start, std::size_t count);

// Room for `vectors` vectors of `length`, or OutOfMemory.
Buffer allocate(std::size_t vectors, std::size_t length, const char* purpose);

}  // namespace semgp::detail
