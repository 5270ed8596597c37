// Rank 0 fits a model, and every rank predicts with it.
#define OMPI_SKIP_MPICXX
#include <mpi.h>

#include <iostream>

#include "wave.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  std::string bytes;
  if (rank == 0) {
    semgp::BoostedSettings settings;
    settings.generations = 200;
    semgp::Control control;
    control.seed = 1;
    control.threads = 1;  // the other ranks have the other cores
    bytes = semgp::fit(settings, WaveData().view(), control).model.to_bytes();
  }
  int size = static_cast<int>(bytes.size());
  MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
  bytes.resize(static_cast<std::size_t>(size));
  MPI_Bcast(bytes.data(), size, MPI_BYTE, 0, MPI_COMM_WORLD);

  const double row[] = {0.5, 1.0};
  const double mine = semgp::Model::from_bytes(bytes).predict_row(row);
  double first = mine;
  MPI_Bcast(&first, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  std::cout << "rank " << rank << " predicts " << mine << '\n';
  MPI_Finalize();
  return mine == first && std::abs(mine - wave(0.5, 1.0)) < 0.2 ? 0 : 1;
}
