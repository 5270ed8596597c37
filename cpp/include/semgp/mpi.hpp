// For a fit over an MPI communicator. The library itself doesn't link MPI.
#pragma once

#include "semgp/error.hpp"
#include "semgp/ranks.hpp"
#include "semgp/semgp_mpi.h"

namespace semgp {

/// For `Control::ranks`.
inline Ranks ranks_of(MPI_Comm comm) {
  int rank = 0, count = 1;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &count);
  return {static_cast<std::size_t>(rank), static_cast<std::size_t>(count),
          [comm](double* values, std::size_t size, Reduction how) mutable {
            if (semgp_mpi_reduce(values, size, how == Reduction::max, &comm) != 0)
              throw Error("MPI_Allreduce failed");
          }};
}

}  // namespace semgp
