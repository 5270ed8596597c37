#pragma once

#include <cstddef>
#include <memory>

#include "semgp/model.hpp"

namespace semgp {

/// An expression model, prepared for a solver's inner loop: predicting neither allocates nor
/// throws. It works in memory of its own, so give each thread its own copy.
class SEMGP_API Predictor {
 public:
  Predictor() noexcept;  ///< empty until it is assigned to: it gives NaN, and writes nothing
  /// It refuses a neighbour model.
  explicit Predictor(const Model& model, bool with_gradient = false);
  Predictor(const Predictor& other);
  Predictor(Predictor&& other) noexcept;
  Predictor& operator=(Predictor other) noexcept;
  ~Predictor();

  /// What `Model::predict_row` gives, bit for bit, or NaN for a row that it would refuse.
  double predict_row(const double* row, std::ptrdiff_t stride = 1) noexcept;
  /// The same for a classifier's probabilities: it writes one for each class.
  void predict_proba_row(const double* row, double* out, std::ptrdiff_t stride = 1) noexcept;
  /// The same for `Model::predict_gradient`. It writes NaN unless it was made `with_gradient`.
  void predict_gradient_row(const double* row, double* out, std::ptrdiff_t stride = 1) noexcept;
  /// Writes the gradient, and returns the value.
  double predict_row_and_gradient(const double* row, double* out,
                                  std::ptrdiff_t stride = 1) noexcept;
  /// The same for `Model::outside`. It is true of every row if the model holds no ranges.
  bool outside(const double* row, std::ptrdiff_t stride = 1) const noexcept;

  /// The same for a row that knows its size. One of a wrong size is refused.
  double predict_row(VectorView row) noexcept { return predict_row(whole(row)); }
  void predict_proba_row(VectorView row, double* out) noexcept {
    predict_proba_row(whole(row), out);
  }
  void predict_gradient_row(VectorView row, double* out) noexcept {
    predict_gradient_row(whole(row), out);
  }
  double predict_row_and_gradient(VectorView row, double* out) noexcept {
    return predict_row_and_gradient(whole(row), out);
  }
  bool outside(VectorView row) const noexcept { return outside(whole(row)); }

 private:
  const double* whole(VectorView row) const noexcept;  // or null

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace semgp
