// One fit over MPI. Each rank has its own part of the rows, and all end with the same model.
#define OMPI_SKIP_MPICXX
#include <iostream>
#include <semgp/mpi.hpp>

#include "wave.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  semgp::Control control;
  control.seed = 1;
  control.threads = 1;  // the other ranks have the other cores
  control.ranks = semgp::ranks_of(MPI_COMM_WORLD);

  const WaveData all;
  const std::size_t first = all.y.size() * control.ranks.rank / control.ranks.count;
  const std::size_t rows = all.y.size() * (control.ranks.rank + 1) / control.ranks.count - first;
  const semgp::Data own{semgp::MatrixView::row_major(&all.x[2 * first], rows, 2),
                        {&all.y[first], rows}};
  const semgp::Model model = semgp::fit(semgp::BoostedSettings(), own, control).model;

  const double row[] = {0.5, 1.0}, mine = model.predict_row(row);
  double theirs = mine;
  MPI_Bcast(&theirs, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  std::cout << "rank " << control.ranks.rank << " predicts " << mine << '\n';
  MPI_Finalize();
  return mine == theirs && std::abs(mine - wave(0.5, 1.0)) < 0.05 ? 0 : 1;
}
