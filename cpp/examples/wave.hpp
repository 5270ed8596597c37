// The data of the examples: sin(x0) + x0 x1 / 2 on a grid.
#pragma once

#include <cmath>
#include <semgp/semgp.hpp>
#include <vector>

inline double wave(double x0, double x1) { return std::sin(x0) + x0 * x1 / 2; }

struct WaveData {
  WaveData() {
    for (double x0 = -2; x0 <= 2; x0 += 0.25) {
      for (double x1 = -2; x1 <= 2; x1 += 0.25) {
        x.insert(x.end(), {x0, x1});
        y.push_back(wave(x0, x1));
      }
    }
  }

  // A view: the fit reads this memory where it is.
  semgp::Data view() const { return {semgp::MatrixView::row_major(x.data(), y.size(), 2), y}; }

  std::vector<double> x, y;
};
