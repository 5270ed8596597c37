#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "models/model_data.hpp"
#include "semgp/data.hpp"
#include "semgp/settings.hpp"
#include "support/buffer.hpp"
#include "trees/rows.hpp"

namespace semgp::detail {

// The checked data of one fit, without its rows of weight 0. It borrows the inputs.
struct Problem {
  Problem(const Data& source, bool scale, Metric error_metric);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  std::size_t features() const { return data.inputs.columns; }
  const double* weights() const { return weighted ? row_weights.data() : nullptr; }

  // Turns a sum of losses into the metric. What is not finite becomes infinity, and ranks last.
  double error_from(double loss, double weight) const;
  Kernels::Loss loss() const;
  double train_error(const double* values) const;
  double eval_error(const double* values) const;

  // A model's inputs, names and scaling, with nothing to predict with yet.
  ModelData model_frame() const;
  // Tells whether a saved run was made on this data.
  std::uint64_t fingerprint() const;

  const Data& data;
  Metric metric;
  bool scaled;
  Scaling scaling;
  std::vector<std::uint32_t> kept;  // empty if every row is
  Rows train{}, eval{};
  Buffer target, eval_target, row_weights;  // the weights' mean is 1
  bool weighted = false;
  double mean = 0, spread = 0;  // of the target
};

}  // namespace semgp::detail
