#pragma once

#include <cstddef>

#include <algorithm>
#include <cmath>

#include "boosting/folds.hpp"

namespace semgp::detail {

// Past this many rows, data is long: terms are fitted on a span of the rows.
constexpr std::size_t kSpanRows = 65536;
// Gates are searched for on a window of the rows, so that the search costs no more on long data.
constexpr std::size_t kWindowRows = 16384;

// The training rows in the folds' order, with their features in single precision, for the searches.
struct SearchRows {
  // Of this rank's rows, or empty for `size` rows of any rank. Neither has the features yet.
  SearchRows(const Problem& source, const Folds& dealt);
  SearchRows(const Problem& source, const Folds& dealt, std::size_t size);
  SearchRows(const Problem& source, const Folds& dealt, const Workers& workers);  // with them

  void make_room_for_features();

  const float* column(std::size_t j) const { return columns.data() + j * stride; }
  double weight(std::size_t place) const { return weights.empty() ? 1 : weights[place]; }
  // This rank's part of at most so many rows.
  std::size_t share_of(std::size_t most) const {
    const double part = static_cast<double>(most * count) / problem.all_rows;
    return std::min(count, static_cast<std::size_t>(std::ceil(part)));
  }
  // The root of each weight from `first` on, or 0 where individual k is blind, and in the padding.
  void fill_root_weights(std::size_t k, std::size_t first, std::size_t size, float* out) const;

  const Problem& problem;
  const Folds& folds;
  std::size_t count, features, stride;
  double unit;  // of the scores: the searches see residuals of about 1
  Buffer target;
  std::vector<double> weights;  // empty if the rows have none
  FloatBuffer columns;
};

}  // namespace semgp::detail
