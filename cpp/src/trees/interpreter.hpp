#pragma once

#include <cstddef>
#include <vector>

#include "kernels/kernels.hpp"
#include "support/buffer.hpp"
#include "trees/program.hpp"
#include "trees/rows.hpp"

namespace semgp::detail {

// Runs programs over a block of rows. Fitting and predicting share it, so a model repeats its
// evolved semantics bit for bit. One thread at a time may use it.
class Interpreter {
 public:
  explicit Interpreter(std::size_t max_rows, const Kernels& chosen = kernels())
      : kernels_(&chosen), length_(padded(max_rows)) {}

  // Reference k reads from references[k] + offset. `out` may be one of those vectors.
  // Given the block's `target`, it returns the sum of squared errors, and otherwise 0.
  double run(const Token* first, const Token* last, InputBlock& inputs,
             const double* const* references, std::size_t offset, double* out,
             const double* target = nullptr);

 private:
  void deepen();

  const Kernels* kernels_;
  std::size_t length_;
  std::vector<Operand> stack_;
  // For each level of the stack: a cache line for a constant, then a vector.
  std::vector<double*> scratch_;
  std::vector<Buffer> storage_;
};

}  // namespace semgp::detail
