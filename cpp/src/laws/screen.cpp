#include "laws/screen.hpp"

#include <algorithm>

#include "kernels/kernels.hpp"
#include "support/arrays.hpp"

namespace semgp::detail::laws {

// The share of a column's squares that rounding leaves, when the basis is taken from it and when
// only their squares are.
constexpr double kInBasis = 1e-14, kNearlyInBasis = 1e-10;

Screen::Screen(const double* residual, std::size_t length) : length_(length), residual_(length) {
  std::copy_n(residual, length, residual_.data());
}

void Screen::add(const double* column) {
  const Kernels& k = kernels();
  Buffer rest(length_);
  std::copy_n(column, length_, rest.data());
  for (const Buffer& q : basis_)
    k.add_scaled(q.data(), -k.dot(q.data(), rest.data(), length_), rest.data(), length_);
  const double squares = k.dot(rest.data(), rest.data(), length_);
  if (!(squares > kInBasis * k.dot(column, column, length_))) return;
  array_of(rest.data(), length_) /= std::sqrt(squares);
  k.add_scaled(rest.data(), -k.dot(rest.data(), residual_.data(), length_), residual_.data(),
               length_);
  basis_.push_back(std::move(rest));
}

std::pair<double, double> Screen::gain_and_step(const double* column) const {
  const Kernels& k = kernels();
  const double whole = k.dot(column, column, length_),
               pull = k.dot(column, residual_.data(), length_);
  double rest = whole;
  for (const Buffer& q : basis_) rest -= std::pow(k.dot(q.data(), column, length_), 2);
  return rest > kNearlyInBasis * whole ? std::pair(pull * pull / rest, pull / rest)
                                       : std::pair(0.0, 0.0);
}

}  // namespace semgp::detail::laws
