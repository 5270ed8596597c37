#pragma once

#include <iterator>

#include "support/random.hpp"

namespace semgp::detail::laws {

template <class Items>
auto one_of(Items& items, Random& random) -> decltype(items[0]) {
  return items[random.below(std::size(items))];
}

// One draw that falls in one of several shares, which are asked for in turn.
class Shares {
 public:
  explicit Shares(Random& random, double total = 1) : left_(total * random.uniform()) {}
  bool next(double share) { return (left_ -= share) < 0; }

 private:
  double left_;
};

}  // namespace semgp::detail::laws
