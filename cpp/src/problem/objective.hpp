#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "kernels/kernels.hpp"
#include "problem/training_data.hpp"
#include "semgp/detail/inspect.hpp"

namespace semgp::detail {

// A vector for each of a model's outputs, aligned and padded, `stride` apart.
template <class Number>
struct PerOutput {
  PerOutput(Number* first, std::size_t distance = 0) : values(first), stride(distance) {}
  Number* operator[](std::size_t output) const { return values + output * stride; }

  Number* values;
  std::size_t stride;
};
using Scores = PerOutput<const double>;

// The least-squares problem of one Newton step. With g a row's negative gradient, h its curvature
// and w its weight, `roots` gets sqrt(w h), and `residuals` that times g / h, in `unit`s.
struct NewtonStep {
  const float* root_weights;  // given
  PerOutput<float> roots, residuals;
  double unit;
};

// What a fit minimises.
class Objective {
 public:
  virtual ~Objective() = default;

  virtual Link link() const { return Link::identity; }
  virtual std::size_t outputs() const { return 1; }
  virtual std::size_t classes() const { return 0; }
  // A usual distance of the scores from their start. The searches work in this unit.
  virtual double unit() const { return 1; }
  // The share of the targets that should lie under the predictions, if that is the aim.
  virtual std::optional<double> coverage() const { return std::nullopt; }
  // The best constant for each output.
  virtual std::vector<double> start() const = 0;

  // Summed over n rows. `weights` may be null.
  virtual double loss(Scores scores, const double* target, const double* weights,
                      std::size_t n) const = 0;
  // The same, to compare models by: no one row of a robust loss can drown the others.
  virtual double validation_loss(Scores scores, const double* target, const double* weights,
                                 std::size_t n) const {
    return loss(scores, target, weights, n);
  }
  // What the history reports for a mean loss.
  virtual double error(double mean_loss) const { return mean_loss; }
  virtual void linearise(Scores scores, const double* target, std::size_t n,
                         const NewtonStep& step) const = 0;

  // The same loss as a kernel, which the methods that breed a population need. Squared error's
  // comes with the operators' own pass.
  virtual VectorKernels::Loss kernel(const VectorKernels&) const { return nullptr; }
};

// It checks that the targets suit the loss, and borrows the data.
std::unique_ptr<Objective> make_objective(Loss loss, double quantile, const TrainingData& data);

}  // namespace semgp::detail
