#pragma once

#include <cstddef>
#include <vector>

#include "inputs/input_block.hpp"
#include "kernels/kernels.hpp"
#include "support/buffer.hpp"
#include "trees/program.hpp"

namespace semgp::detail {

// Runs programs over a block of rows, on a stack of vectors. Fitting and predicting share it, so a
// model repeats its evolved semantics bit for bit. One thread at a time may use it.
class Interpreter {
 public:
  explicit Interpreter(std::size_t max_rows, const VectorKernels& precision = kernels().doubles)
      : kernels_(&precision), words_(words_for(precision, max_rows)) {}

  // Reference k reads from references[k] + offset. `out` may be one of those vectors.
  // Given the block's `target`, it returns the sum of squared errors, and otherwise 0.
  double run(const Token* first, const Token* last, InputBlock& inputs,
             const Word* const* references, std::size_t offset, Word* out,
             const Word* target = nullptr);

 private:
  class Run;
  void deepen();

  const VectorKernels* kernels_;
  std::size_t words_;
  std::vector<Operand> stack_;
  // For each level of the stack: a cache line for a constant, then a vector.
  std::vector<Word*> scratch_;
  std::vector<Buffer> storage_;
};

}  // namespace semgp::detail
