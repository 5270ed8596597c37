#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "semgp/fit.hpp"
#include "support/buffer.hpp"

namespace semgp::detail {

// The memory of a population's semantic vectors: one for each individual, and a quarter more.
class Arena {
 public:
  Arena(std::size_t individuals, std::size_t length);

  std::size_t available() const { return free_.size(); }
  double* take();  // grows if it must
  void give_back(double* vector) { free_.push_back(vector); }

  std::vector<double*>& free_vectors() { return free_; }

  // Moves the vectors in use into the rows of one matrix, in order, and updates the pointers.
  SharedMatrix share(double** vectors, std::size_t columns);
  // If that matrix is still held, leaves it to its holders and moves the vectors elsewhere.
  void reclaim(double** vectors);
  // Frees every vector. The arena is of no use afterwards.
  void clear();

 private:
  void free_all_from(std::size_t first);

  std::size_t individuals_, capacity_, length_;
  std::shared_ptr<Buffer> matrix_;
  std::vector<Buffer> overflow_;
  std::vector<double*> free_;
};

}  // namespace semgp::detail
