#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace semgp::detail {

// The k best rows offered so far, by distance and then by row.
class Nearest {
 public:
  explicit Nearest(std::size_t k) : k_(k) { heap_.reserve(k); }

  // No row farther than this can enter.
  double reach() const { return reach_; }

  void offer(double distance, std::uint32_t row) {
    const Entry entry{distance, row};
    if (heap_.size() < k_) {
      heap_.push_back(entry);
      std::push_heap(heap_.begin(), heap_.end());
    } else if (entry < heap_.front()) {
      replace_farthest(entry);
    }
    if (heap_.size() == k_) reach_ = heap_.front().first;
  }

  // Writes the rows, nearest first, and starts afresh.
  void take(std::uint32_t* rows) {
    std::sort_heap(heap_.begin(), heap_.end());
    for (const Entry& entry : heap_) *rows++ = entry.second;
    heap_.clear();
    reach_ = std::numeric_limits<double>::infinity();
  }

 private:
  using Entry = std::pair<double, std::uint32_t>;

  // One pass down the heap, where a pop and a push would take two.
  void replace_farthest(Entry entry) {
    std::size_t hole = 0;
    for (std::size_t child = 1; child < k_; child = 2 * hole + 1) {
      child += child + 1 < k_ && heap_[child] < heap_[child + 1];
      if (!(entry < heap_[child])) break;
      heap_[std::exchange(hole, child)] = heap_[child];
    }
    heap_[hole] = entry;
  }

  std::size_t k_;
  std::vector<Entry> heap_;
  double reach_ = std::numeric_limits<double>::infinity();
};

}  // namespace semgp::detail
