#pragma once

#include <vector>

#include "evolution/method.hpp"

namespace semgp::detail {

// The model that a fit goes on from, in terms of this fit's columns.
class EarlierModel {
 public:
  // It throws unless the model suits the problem. A new encoder gets the model's fills.
  EarlierModel(const ModelData& model, const Context& context);

  // Each output's scores, `length` apart, with the eval rows from `eval_offset`.
  Buffer scores(std::size_t length, std::size_t eval_offset) const;
  // Appends its features to the encoder and its statements to the graph. Returns its outputs.
  std::vector<std::size_t> append_to(Encoder& encoder, Graph& graph) const;

  // The rows that it was fitted to, from `first` to `last`, if they come as a block at one end.
  std::size_t first = 0, last = 0;

 private:
  Program append_feature(Encoder& encoder, std::size_t j) const;

  const ModelData& model_;
  const Context context_;
};

// Of the rows from `first` to `last`, in any order.
double checksum_of_rows(const Problem& problem, std::size_t first, std::size_t last);

}  // namespace semgp::detail
