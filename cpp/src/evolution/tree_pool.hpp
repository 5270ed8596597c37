#pragma once

#include <cstddef>
#include <vector>

#include "evolution/evaluator.hpp"

namespace semgp::detail {

// The vectors of trees that many recipes refer to, so that each is worked out once.
class TreePool {
 public:
  TreePool(Evaluator& evaluator, const Workers& workers)
      : evaluator_(evaluator), workers_(workers) {}

  // For the whole run. Trees of equal semantics get one vector.
  std::vector<Word*> add_for_good(const std::vector<Program>& trees);
  // Until each is given back.
  std::vector<Word*> add(const std::vector<Program>& trees);
  void give_back(Word* vector) { free_.push_back(vector); }

 private:
  void grow(std::size_t count);

  Evaluator& evaluator_;
  const Workers& workers_;
  std::vector<Buffer> storage_;
  std::vector<Word*> free_;
};

}  // namespace semgp::detail
