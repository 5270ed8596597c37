#pragma once

#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

namespace semgp::detail {

// Every sum over rows passes through here before it is used. On one process that changes nothing.
// Where several each hold a share of the rows, it adds up their sums.
class Reducer {
 public:
  using AllReduce = std::function<void(double* sums, std::size_t count)>;

  explicit Reducer(AllReduce all_reduce = nullptr) : all_reduce_(std::move(all_reduce)) {}

  void sum(double* sums, std::size_t count) const {
    if (all_reduce_) all_reduce_(sums, count);
  }
  // Of numbers, or of structs that hold nothing but doubles.
  template <class Sums>
  void sum_each(std::vector<Sums>& shares) const {
    sum(reinterpret_cast<double*>(shares.data()), shares.size() * (sizeof(Sums) / sizeof(double)));
  }
  double sum(double share) const {
    sum(&share, 1);
    return share;
  }

 private:
  AllReduce all_reduce_;
};

}  // namespace semgp::detail
