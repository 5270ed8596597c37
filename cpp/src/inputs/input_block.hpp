#pragma once

#include <cstddef>
#include <vector>

#include "inputs/rows.hpp"
#include "kernels/kernels.hpp"
#include "support/buffer.hpp"

namespace semgp::detail {

// A block of rows, which remembers each feature that is asked for, up to a budget.
// Half of all random trees are one input, so its logistic and damping are worth keeping too.
class InputBlock {
 public:
  enum Form : std::size_t { plain, squashed, damped, kForms };
  static constexpr std::size_t kBudgetBytes = 8 << 20;

  explicit InputBlock(const VectorKernels& precision = kernels().doubles) : kernels_(&precision) {}

  void move_to(const Rows& rows, std::size_t first, std::size_t size) {
    if (&rows != rows_ || first != first_ || size != size_) reset(rows, first, size);
  }
  std::size_t size() const { return size_; }
  std::size_t words() const { return words_; }

  // `spare` takes the result once the budget is spent.
  const Word* get(std::size_t feature, Form form, Word* spare) {
    const Word* known = known_[feature * kForms + form];
    return known ? known : compute(feature, form, spare);
  }

 private:
  void reset(const Rows& rows, std::size_t first, std::size_t size);
  const Word* compute(std::size_t feature, Form form, Word* spare);

  const VectorKernels* kernels_;
  const Rows* rows_ = nullptr;
  std::size_t first_ = 0, size_ = 0, words_ = 0;
  std::vector<const Word*> known_;
  Buffer store_;
  std::vector<double> wide_;  // a feature on its way to single precision
  std::size_t capacity_ = 0, used_ = 0;
};

}  // namespace semgp::detail
