// Small terms that moves and seeds build with, and the choice among them.
#pragma once

#include "laws/dice.hpp"
#include "laws/fitter.hpp"
#include "laws/screen.hpp"

namespace semgp::detail::laws {

struct Atom {
  Term term;
  Buffer values;
  bool is_exponent;  // it belongs inside exp
};

class Atoms {
 public:
  // A `placed_share` of them have a place and a width among the rows, as a peak or a step has.
  Atoms(Fitter& fitter, const Grammar& grammar, std::vector<std::uint32_t> inputs,
        double placed_share, Random& random);

  std::uint32_t any_input() { return one_of(inputs, random_); }
  Term monomial(std::size_t most_inputs, bool squares);
  // The largest size of a term's values, or 0 if it has none.
  double size_of(const Term& term);
  // The atom g, of some that are drawn, for which `along` times g best fits the screen's residual.
  std::pair<const Atom*, double> best_along(const Screen& screen, const double* along);

  const std::vector<std::uint32_t> inputs;
  std::vector<Atom> all;  // the first is 1

 private:
  Sum pair();
  Term wave();
  Term plain();
  Term placed();

  Fitter& fitter_;
  const Grammar& grammar_;
  Random& random_;
  Buffer scratch_;
};

}  // namespace semgp::detail::laws
