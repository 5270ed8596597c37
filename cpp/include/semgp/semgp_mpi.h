/* For a fit over an MPI communicator, from C. The library itself doesn't link MPI. */
#ifndef SEMGP_MPI_H
#define SEMGP_MPI_H

#include <mpi.h>

#include "semgp/semgp.h"

/* A semgp_reduce whose context points to an MPI_Comm. */
static inline int semgp_mpi_reduce(double* values, size_t size, int maximum, void* comm) {
  return MPI_Allreduce(MPI_IN_PLACE, values, (int)size, MPI_DOUBLE, maximum ? MPI_MAX : MPI_SUM,
                       *(MPI_Comm*)comm) != MPI_SUCCESS;
}

/* `*comm` must last until the fit has returned. */
static inline int semgp_settings_set_comm(semgp_settings* settings, MPI_Comm* comm,
                                          semgp_error* error) {
  int rank = 0, count = 1;
  MPI_Comm_rank(*comm, &rank);
  MPI_Comm_size(*comm, &count);
  return semgp_settings_set_ranks(settings, (size_t)rank, (size_t)count, semgp_mpi_reduce, comm,
                                  error);
}

#endif
