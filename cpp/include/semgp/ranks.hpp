// One fit over several processes, each with its own rows. semgp/mpi.hpp makes this from MPI.
#pragma once

#include <cstddef>
#include <functional>

namespace semgp {

enum class Reduction { sum, max };

struct Ranks {
  std::size_t rank = 0, count = 1;
  /// An all-reduce in place, which must give every rank the same bits. It is called on the thread
  /// that called `fit`.
  std::function<void(double* values, std::size_t size, Reduction)> reduce = nullptr;
};

}  // namespace semgp
