#pragma once

#include <cstddef>

#include "semgp/detail/inspect.hpp"

namespace semgp::detail {

// From one row's scores, which lie `stride` apart, to its prediction: a value, or a class's index.
double prediction_of(Link link, const double* scores, std::size_t count, std::size_t stride = 1);

// For the two links of a classifier: writes a probability for each class.
void probabilities_of(Link link, const double* scores, std::size_t count, std::size_t stride,
                      double* out);

// Appends statements for the same, and returns those of the prediction, or of each probability.
std::vector<std::size_t> append_link(Graph& graph, Link link,
                                     const std::vector<std::size_t>& scores);

// Whether a model with this link can have so many scores and classes.
bool suits(Link link, std::size_t scores, std::size_t classes);

}  // namespace semgp::detail
