// A model as one graph from the user's columns to its predictions. Gradients, exports, formulas and
// translation read this alone. Fitting and `predict` have faster ways, of which it is the oracle.
#pragma once

#include "models/model_data.hpp"

namespace semgp::detail {

// In a lowered program, input j is column j as it is, and input width + t is the entry of table t.
Program lowered_feature(const Encoder& encoder, std::size_t j);
// The encoder whose features are those inputs.
Encoder raw_encoder(const Encoder& encoder);

struct Lowered {
  explicit Lowered(const ModelData& model);

  // The features that are read come first, then the expression, and then the link. Its outputs are
  // the prediction, or each class's probability.
  Graph graph;
  std::vector<std::size_t> features;  // that of each first statement
  std::vector<std::size_t> scores;    // the expression's outputs
  std::size_t link_start = 0;
};

}  // namespace semgp::detail
