#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "semgp/ranks.hpp"

namespace semgp::detail {

// Every sum over rows passes through here before it is used. On one process that changes nothing.
// Where several ranks each hold a share of the rows, it adds up their sums, and all must then call
// it in the same order, on the thread that called `fit`.
//
// Each reduction begins with an exchange of one fixed size, which says what follows and carries
// short sums itself. So a rank that has failed, or has no rows, can always join the next one.
class Reducer {
 public:
  explicit Reducer(Ranks ranks = {}) : ranks_(std::move(ranks)) {}
  Reducer(const Reducer&) = delete;

  static const Reducer& alone();
  bool shared() const { return ranks_.count > 1; }
  const Ranks& ranks() const { return ranks_; }

  void sum(double* sums, std::size_t count) const { reduce(sums, count, Action::sum); }
  double sum(double share) const { return sum(&share, 1), share; }
  // Of numbers, or of structs that hold nothing but doubles.
  template <class Sums>
  void sum_each(std::vector<Sums>& shares) const {
    sum(reinterpret_cast<double*>(shares.data()), shares.size() * (sizeof(Sums) / sizeof(double)));
  }
  double max(double value) const { return reduce(&value, 1, Action::max), value; }
  std::pair<double, double> range(double low, double high) const;
  // The sum over the ranks below this one.
  double sum_below(double share) const;

  // Throws on all ranks unless all give the same value.
  void agree(std::uint64_t value, const char* what) const;
  // The text of the lowest rank whose own isn't empty, and that rank.
  std::pair<std::string, std::size_t> first_text(const std::string& own) const;

  // In place of the fit, on a rank without rows: joins reductions until the others call `finish`.
  void follow(const std::function<bool()>& interrupted) const;
  bool follower_interrupted() const { return follower_interrupted_; }
  // Returns whether any rank followed.
  bool finish() const;
  bool ended() const { return ended_; }
  // Tells the others, whose next reduction throws.
  void abandon(const std::string& cause) const noexcept;

 private:
  enum class Action { sum, max, finish, follow, abandon };
  struct Exchange;

  void reduce(double* values, std::size_t count, Action action) const;
  Exchange exchange(Action action, const double* values, std::size_t count,
                    const std::string& cause = "") const;
  void all_reduce(double* values, std::size_t count, Action action) const;

  const Ranks ranks_;
  mutable bool follower_interrupted_ = false;
  mutable bool ended_ = false;  // every rank knows of a failure, so none waits to be told
};

}  // namespace semgp::detail
