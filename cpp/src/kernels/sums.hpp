// Sums over a vector, in an order that depends on nothing but its length and the instruction set.
#pragma once

#include "kernels/pack.hpp"

namespace semgp::detail {
namespace {

// Four running sums hide the latency of the addition. add(sum, make(i), i) takes in the pack at i.
// Four are made before any is added, so that their chains overlap even if `add` stores.
template <class Make, class Add>
[[gnu::always_inline]] inline Pack accumulate(std::size_t n, Make make, Add add) {
  Pack a{}, b{}, c{}, d{};
  std::size_t i = 0;
  for (; i + 4 * kWidth <= n; i += 4 * kWidth) {
    const Pack p = make(i), q = make(i + kWidth), r = make(i + 2 * kWidth),
               s = make(i + 3 * kWidth);
    a = add(a, p, i);
    b = add(b, q, i + kWidth);
    c = add(c, r, i + 2 * kWidth);
    d = add(d, s, i + 3 * kWidth);
  }
  for (; i < n; i += kWidth) a = add(a, make(i), i);
  return (a + b) + (c + d);
}

// The same, for the first n values alone.
template <class Make, class Add>
[[gnu::always_inline]] inline double sum_rows(std::size_t n, Make make, Add add) {
  const std::size_t whole = n / kWidth * kWidth;
  Real sum = sum_lanes(accumulate(whole, make, add));
  if (whole < n) {
    const Pack tail = add(Pack{}, make(whole), whole);
    for (std::size_t lane = 0; lane < n - whole; ++lane) sum += tail[lane];
  }
  return sum;
}

}  // namespace
}  // namespace semgp::detail
