// Small terms that moves and seeds build with, and the choice among them.
#pragma once

#include <optional>

#include "laws/fitter.hpp"

namespace semgp::detail::laws {

// Least squares for one more column beside a basis (forward selection).
class Screen {
 public:
  Screen(const double* residual, std::size_t length);
  void add(const double* column);
  // The fall in the squared residual, and the column's coefficient.
  std::pair<double, double> gain_and_step(const double* column) const;

 private:
  std::size_t length_;
  Buffer residual_;
  std::vector<Buffer> basis_;  // orthonormal
};

struct Atom {
  Term term;
  Buffer values;
  bool is_exponent;  // it belongs inside exp: a monomial, or u log v
};

class Atoms {
 public:
  Atoms(Fitter& fitter, const Grammar& grammar, std::vector<std::uint32_t> inputs, Random& random);

  std::uint32_t any_input() { return inputs[random_.below(inputs.size())]; }
  Term monomial(std::size_t most_inputs, bool squares);
  // The largest size of a term's values, or 0 if it has none.
  double size_of(const Term& term);

  // The atom g, of some that are drawn, for which `along` times g best fits the screen's residual.
  std::pair<const Atom*, double> best_along(const Screen& screen, const double* along);
  // One term, from a regression of log|y| on the inputs' logarithms and `count` atoms.
  Sum seed(std::size_t count);

  const std::vector<std::uint32_t> inputs;

 private:
  Sum pair();
  Term draw();

  Fitter& fitter_;
  const Grammar& grammar_;
  Random& random_;
  std::vector<Atom> atoms_;
  Buffer scratch_;
};

// The nearest multiple of one half, with a preference for whole numbers; and how far it is.
std::pair<double, double> nearest_on_grid(double exponent);

}  // namespace semgp::detail::laws
