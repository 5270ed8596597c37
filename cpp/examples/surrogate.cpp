// A small formula stands in for a costly function, inside the caller's own parallel loop.
#include <iostream>

#include "wave.hpp"

int main() {
  semgp::SlimSettings settings;
  settings.max_nodes = 40;
  settings.generations = 111;
  semgp::Control control;
  control.seed = 1;
  const semgp::Model surrogate = semgp::fit(settings, WaveData().view(), control).model;

  constexpr int kCells = 100'000;
  double total = 0;
#pragma omp parallel for reduction(+ : total)
  for (int cell = 0; cell < kCells; ++cell) {
    const double state[] = {2 * std::sin(cell), 2 * std::cos(3.0 * cell)};
    total += std::abs(surrogate.predict_row(state) - wave(state[0], state[1]));
  }
  std::cout << "mean error " << total / kCells << '\n';
  return total / kCells < 0.05 ? 0 : 1;
}
