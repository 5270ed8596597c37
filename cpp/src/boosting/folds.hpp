#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "problem/problem.hpp"
#include "support/bytes.hpp"

namespace semgp::detail {

// The training rows in a random order, and which of them each individual sees and is validated on.
//
// The model is the mean of the members. Each is blind to its own fold, and is validated on it. But
// rows with an order must be predicted from their past alone: then two more individuals, which are
// not in the model, learn from the first three and four fifths, and are validated on the fifth that
// follows. If there are groups too, those two are validated on groups that they never saw.
class Folds {
 public:
  Folds(const Problem& problem, std::size_t member_count, std::uint64_t seed);

  std::size_t individuals() const { return members + (periods_.empty() ? 0 : 2); }
  bool holds_out() const { return count_ > 1 || !periods_.empty(); }
  bool sees(std::size_t k, std::size_t place) const {
    if (k < members) return count_ == 1 || folds[place] != k % count_;
    return periods_[place] <= k - members &&
           (!panel_ || folds[place] % kPanelShares != k - members);
  }
  // The individual that the row at this place is a test of, or individuals() if there is none.
  std::size_t validates(std::size_t place) const {
    if (periods_.empty()) return count_ > 1 ? folds[place] : individuals();
    const std::size_t period = periods_[place];
    const bool tests = period > 0 && (!panel_ || folds[place] % kPanelShares == period - 1);
    return tests ? members + period - 1 : individuals();
  }

  void save(Writer& writer) const;
  void load(Reader& reader);

  const std::size_t members;
  std::vector<std::uint32_t> order;  // the problem's row at each place
  std::vector<std::uint16_t> folds;  // of each place

 private:
  static constexpr std::size_t kPanelShares =
      3;  // of the groups: one for each of the two, and a rest

  void deal(const Problem& problem, const std::vector<double>& groups);
  void cut_periods(const Problem& problem);

  std::size_t count_;  // of folds. With 1, every member sees every row.
  bool panel_;
  std::vector<std::uint8_t> periods_;
};

}  // namespace semgp::detail
