#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "problem/problem.hpp"
#include "support/bytes.hpp"

namespace semgp::detail {

// The training rows in a random order, dealt into folds. Each member of an ensemble is blind to its
// own fold, and is validated on it. A group's rows stay together, and so do those of one period.
class Folds {
 public:
  Folds(const Problem& problem, std::size_t member_count, std::uint64_t seed);

  bool holds_out() const { return count_ > 1; }
  // The fold that member k is blind to. Their mean, whose number is `members`, has none.
  std::size_t hidden_from(std::size_t k) const {
    return count_ == 1 || k == members ? count_ : k % count_;
  }
  bool validates(std::size_t k, std::size_t place) const { return count_ > 1 && folds[place] == k; }

  void save(Writer& writer) const;
  void load(Reader& reader);

  const std::size_t members;
  std::vector<std::uint32_t> order;  // the problem's row at each place
  std::vector<std::uint16_t> folds;  // of each place
  // For each of the problem's rows: the row that it copies, or itself; and how many it stands for,
  // which is 0 for a copy. Both are empty with no copies.
  const std::vector<double> originals;
  std::vector<float> repeats;

 private:
  void deal(const Problem& problem, const std::vector<double>& groups);

  std::size_t count_;  // of folds. With 1, every member sees every row.
};

}  // namespace semgp::detail
