#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "neighbours/index.hpp"

namespace semgp::detail {

// The weighted mean of `values` over the k rows listed. `weights` may be null.
inline double neighbour_mean(const double* values, const double* weights, const std::uint32_t* rows,
                             std::size_t k) {
  double sum = 0, total = 0;
  for (std::size_t i = 0; i < k; ++i) {
    const double weight = weights ? weights[rows[i]] : 1;
    sum += weight * values[rows[i]];
    total += weight;
  }
  return sum / total;
}

// Training rows, in the user's units, with a value for each.
struct NeighbourTable {
  NeighbourTable(std::vector<double> row_major, std::vector<double> row_values,
                 std::vector<double> row_weights, const Encoder& encoder)
      : rows(std::move(row_major)),
        values(std::move(row_values)),
        weights(std::move(row_weights)),
        index(Rows{view(), &encoder, values.size()}) {}

  MatrixView view() const {
    return MatrixView::row_major(rows.data(), values.size(), rows.size() / values.size());
  }

  std::vector<double> rows, values, weights;
  NeighbourIndex index;
};

}  // namespace semgp::detail
