#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "problem/problem.hpp"
#include "support/bytes.hpp"

namespace semgp::detail {

// The training rows in a random order, and which of them each individual sees and is judged on.
//
// The model is the mean of the voters. Each is blind to its own fold, and is judged on it. But rows
// with an order must be judged from their past alone: then two scouts, which are not in the model,
// learn from the first three and four fifths, and are judged on the fifth that follows.
class Folds {
 public:
  Folds(const Problem& problem, std::size_t voter_count, std::uint64_t seed);

  std::size_t individuals() const { return voters + (periods_.empty() ? 0 : 2); }
  bool holds_out() const { return count_ > 1 || !periods_.empty(); }
  bool sees(std::size_t k, std::size_t place) const {
    return k >= voters ? periods_[place] <= k - voters : count_ == 1 || folds_[place] != k % count_;
  }
  // The individual that the row at this place is a test of, or individuals() if there is none.
  std::size_t judged(std::size_t place) const {
    if (!periods_.empty())
      return periods_[place] == 0 ? individuals() : voters + periods_[place] - 1;
    return count_ > 1 ? folds_[place] : individuals();
  }

  void save(Writer& writer) const;
  void load(Reader& reader);

  const std::size_t voters;
  std::vector<std::uint32_t> order;  // the problem's row at each place

 private:
  void deal_singly(const Problem& problem, bool by_class);
  void deal_groups(const std::vector<double>& groups, bool over_ranks);
  void cut_periods(const Problem& problem);

  std::size_t count_;  // of folds. With 1, every voter sees every row.
  std::vector<std::uint16_t> folds_;
  std::vector<std::uint8_t> periods_;
};

}  // namespace semgp::detail
