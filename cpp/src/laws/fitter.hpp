#pragma once

#include <Eigen/Dense>

#include "kernels/kernels.hpp"
#include "laws/rows.hpp"

namespace semgp::detail::laws {

// Evaluates laws on a sheet, and fits their constants. What it hands out lasts until its next call.
class Fitter {
 public:
  // A term of the law that was last differentiated, and the weighted output's derivatives by its
  // sum and by its logarithm.
  struct Place {
    Term* term;
    Sum* sum;
    const double *by_sum, *by_log;
  };
  struct Effort {
    int iterations;
    double rival = HUGE_VAL;  // a loss that it must soon get under, or it gives up
    bool outer_only = false;  // then it is linear least squares
  };

  explicit Fitter(const Sheet& rows) : sheet(rows), kernels_(kernels()) {}

  // Null where the law is not defined on every row.
  const double* values(const Sum& law);
  // Whether a base under a negative power reached or crossed 0 in that call.
  bool met_pole() const { return met_pole_; }
  double loss(const Sum& law);  // infinite for such a law
  // Levenberg-Marquardt on the coefficients and the exponents that move. Returns the loss.
  double fit(Sum& law, const Effort& effort);

  // After `loss`: fills `places` and `columns`, the Jacobian.
  void differentiate(Sum& law, bool outer_only = false);
  const double* residual() const { return residual_; }
  std::vector<Place> places;
  std::vector<const double*> columns;

  // Sets an exponent of a place's term, and its coefficient so that its values move least.
  void move_exponent(const Place& place, Power& power, double to) const;

  const Sheet& sheet;

 private:
  struct Parameter {
    double* value;
    double* coefficient;  // of the term, if it is an exponent
    double centre;
  };
  struct Stage {
    const double *argument, *base;
  };

  double* take();
  double* apply(Op op, const double* a, const double* b = nullptr, double* out = nullptr);
  double* exponential(const double* z);
  const double* shaped(Shape shape, const double* z);
  const double* raised(const double* base, Exponent power);
  const double* log_slope(Shape shape, const Stage& stage);
  const double* sum_of(const Sum& sum);
  double centre_of(const double* by_log, const double* logs) const;
  void add_exponent(Term& term, Exponent& exponent, const double* by_log, const double* logs);
  void pass_back(Sum& sum, const double* by_sum, bool first_is_fixed);
  bool try_step(const Sum& law, const Eigen::VectorXd& step, double& least);

  const Kernels& kernels_;
  std::vector<Buffer> vectors_;
  std::size_t taken_ = 0;
  std::vector<const double*> units_;  // each term over its coefficient, in for_each_term's order
  std::vector<Stage> stages_;         // of each factor, likewise
  std::size_t next_unit_ = 0, next_stage_ = 0;
  const double* residual_ = nullptr;
  bool met_pole_ = false;
  std::vector<Parameter> parameters_;
};

}  // namespace semgp::detail::laws
