#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "models/expression.hpp"
#include "models/neighbour_table.hpp"
#include "semgp/model.hpp"

namespace semgp::detail {

// A prediction is the expression's value plus the neighbours' mean. Either part may be absent.
struct ModelData {
  std::string method;
  std::string settings = "{}";
  std::size_t features = 0;
  std::vector<std::string> feature_names;
  Scaling scaling;
  std::shared_ptr<const Expression> expression;
  std::shared_ptr<const NeighbourTable> neighbours;
  std::size_t k = 0;
};

inline Model make_model(ModelData data) {
  return Model(std::make_shared<const ModelData>(std::move(data)));
}

void check_neighbour_count(std::size_t k, std::size_t rows);

}  // namespace semgp::detail
