#pragma once

#include <cstddef>
#include <memory>

#include "semgp/model.hpp"

namespace semgp {

/// An expression model, prepared for a solver's inner loop: predicting neither allocates nor
/// throws. It works in memory of its own, so give each thread its own copy.
class SEMGP_API Predictor {
 public:
  explicit Predictor(const Model& model,
                     bool with_gradient = false);  ///< refuses a neighbour model
  Predictor(const Predictor& other);
  Predictor& operator=(const Predictor&) = delete;
  ~Predictor();

  /// What `Model::predict_row` gives, bit for bit, or NaN for a row that it would refuse.
  double predict_row(const double* row, std::ptrdiff_t stride = 1) noexcept;
  /// The same for a classifier's probabilities: it writes one for each class.
  void predict_proba_row(const double* row, double* out, std::ptrdiff_t stride = 1) noexcept;
  /// The same for `Model::predict_gradient`. It writes NaN unless it was made `with_gradient`.
  void predict_gradient_row(const double* row, double* out, std::ptrdiff_t stride = 1) noexcept;
  /// The same for `Model::outside`. It is true of every row if the model holds no ranges.
  bool outside(const double* row, std::ptrdiff_t stride = 1) const noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace semgp
