#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "inputs/rows.hpp"
#include "support/buffer.hpp"
#include "support/workers.hpp"

namespace semgp::detail {

class KdTree;
class Nearest;

// Exact k nearest rows by Euclidean distance, nearest first. Ties go to the lower row, whichever
// search runs. It copies the rows, and is safe to query from many threads.
class NeighbourIndex {
 public:
  enum class Search { measured, kd_tree, brute_force };

  explicit NeighbourIndex(const Rows& rows, Search search = Search::measured);
  ~NeighbourIndex();

  bool uses_kd_tree() const { return tree_ != nullptr; }

  // Calls found(query, rows) with the k nearest rows of each query, from any thread.
  using Found = std::function<void(std::size_t, const std::uint32_t*)>;
  void find(const Rows& queries, std::size_t k, const Workers& workers, const Found& found) const;

 private:
  void scan(const double* queries, std::size_t count, Nearest* nearest) const;

  std::size_t rows_, columns_;
  std::unique_ptr<KdTree> tree_;
  Buffer panels_;
};

}  // namespace semgp::detail
