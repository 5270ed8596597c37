#pragma once

#include "models/model_data.hpp"

namespace semgp::detail {

// A regression formula as a graph over another encoder's features, of the same columns. Its last
// statement is the prediction.
Graph translated(ModelData model, const Encoder& encoder);

}  // namespace semgp::detail
