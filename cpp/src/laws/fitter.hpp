#pragma once

#include <Eigen/Core>

#include "kernels/kernels.hpp"
#include "laws/batch.hpp"
#include "support/arrays.hpp"

namespace semgp::detail::laws {

// How hard a fit tries.
struct Effort {
  int iterations;
  double rival = HUGE_VAL;   // a loss that it must soon get under, or it gives up
  double least_gain = 0.01;  // it ends after two steps that each take a smaller share of the loss
};

// Evaluates laws on a batch, and fits their constants. What it hands out lasts until its next call.
class Fitter {
 public:
  // A term of the law that was last differentiated, and the weighted output's derivatives by its
  // sum and by its logarithm.
  struct Place {
    Term* term;
    Sum* sum;
    const double *by_sum, *by_log;
  };
  // A step in an exponent changes the term's size too, which would hide its effect on
  // the shape. So a `centred` one also scales the `coefficient`, by exp(-centre change).
  struct Parameter {
    double* value;
    double* coefficient = nullptr;
    double centre = 0;
  };
  // `whole` is plain, with the coefficients that are pinned or that only set a scale.
  enum class Jacobian { centred, plain, whole, outer_coefficients };

  explicit Fitter(const Batch& rows) : batch(rows) {}
  Fitter& aim_at(const Target& target, std::size_t first = 0);  // the batch begins at that row

  // Null where the law is not defined on every row.
  const double* values(const Sum& law);
  // Whether a base under a negative power reached or crossed 0 in that call.
  bool met_pole() const { return met_pole_; }
  double loss(const Sum& law);  // infinite for such a law
  const double* residual() const { return residual_; }
  // Fits the coefficients and the exponents that move. Returns the loss.
  double fit(Sum& law, const Effort& effort, Jacobian kind = Jacobian::centred);
  void fit_outer(Sum& law) { fit(law, {1}, Jacobian::outer_coefficients); }

  // Fills `places`, `parameters` and a column for each. Returns whether the law has a loss.
  bool linearise(Sum& law, Jacobian kind = Jacobian::centred);
  Eigen::MatrixXd jacobian() const;  // those columns
  std::vector<Place> places;
  std::vector<Parameter> parameters;
  std::vector<const double*> columns;

  // Sets an exponent of that law. If it is an input's, the coefficient makes up for it.
  void move_exponent(const Number& number, double to) const;

  const Batch& batch;
  // The losses, Jacobians and screened atoms that this thread has worked out, on any batch.
  static inline thread_local std::uint64_t evaluations = 0;

 private:
  struct Stage {
    const double *argument, *base;
  };

  auto view(const double* values) const { return array_of(values, batch.length); }
  auto view(double* values) const { return array_of(values, batch.length); }
  double* take();
  double* apply(Op op, const double* a, const double* b = nullptr, double* out = nullptr);
  double* exponential(const double* z);
  double* product_of(const std::vector<Power>& powers);
  const double* shaped(Shape shape, const double* z);
  const double* raised(const double* base, Exponent power);
  const double* slope_of(Shape shape, const Stage& stage);
  const double* sum_of(const Sum& sum);
  double centre_of(const double* by_log, const double* logs) const;
  void add_exponent(const Place& place, double& exponent, const double* logs);
  void pass_back(Sum& sum, const double* by_sum, bool scales);
  void differentiate(Sum& law, Jacobian kind);
  bool holds_at_zero(const Sum& law);
  double try_step(const Sum& law, const Eigen::VectorXd& step, double least);

  const Kernels& kernels_ = kernels();
  Buffer target_, weights_;
  bool log_scale_ = false, counts_ = false, met_pole_ = false;
  bool reads_other_logs_ = false;
  Jacobian kind_ = Jacobian::centred;
  std::vector<Buffer> vectors_;
  std::size_t taken_ = 0;
  std::vector<const double*> units_;  // each term over its coefficient, in for_each_term's order
  std::vector<Stage> stages_;         // of each factor, likewise
  std::size_t next_unit_ = 0, next_stage_ = 0;
  const double *residual_ = nullptr, *by_output_ = nullptr;
};

}  // namespace semgp::detail::laws
