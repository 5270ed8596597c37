// Eigen views of our own memory, for element-wise work outside the kernels. Never sum over rows
// through them: Eigen's order of addition depends on alignment.
#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <type_traits>

namespace semgp::detail {

template <class Number>
auto array_of(Number* values, std::size_t count) {
  using Plain = Eigen::Array<std::remove_const_t<Number>, Eigen::Dynamic, 1>;
  using Array = std::conditional_t<std::is_const_v<Number>, const Plain, Plain>;
  return Eigen::Map<Array>(values, static_cast<Eigen::Index>(count));
}

}  // namespace semgp::detail
