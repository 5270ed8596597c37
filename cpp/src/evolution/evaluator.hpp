#pragma once

#include <cstddef>
#include <vector>

#include "evolution/problem.hpp"
#include "support/workers.hpp"
#include "trees/interpreter.hpp"

namespace semgp::detail {

// Runs many programs over a problem's rows, in parallel. A semantic vector holds the training
// rows and then, if they ride along, the eval rows. Errors are summed over fixed blocks in order,
// so they don't depend on the threads.
class Evaluator {
 public:
  struct Job {
    const Program* program;
    double* out;
    double* error = nullptr;
    double result = 0;  // sift's scratch: threads that wrote the errors would share cache lines
  };

  Evaluator(const Problem& problem, const Workers& workers, bool with_eval_rows);

  std::size_t length() const { return length_; }
  std::size_t eval_offset() const { return padded(problem_.train.count); }

  // Roughly, in nanoseconds.
  double cost_of(std::size_t jobs) const { return 0.6 * static_cast<double>(jobs * length_); }

  void run(const std::vector<Job>& jobs, const double* const* references);

  // Whether sift can be used: every thread must be able to hold all the inputs.
  bool can_sift() const { return workspaces_[0].inputs.size() == blocks_.size(); }
  // Finds each job's error, but keeps its vector only if that is at most `threshold` and `free`
  // has one to give. The others are written to one vector that stays in cache, and `out` is null.
  // If `sides` isn't null, it gets Kernels::tally_sides over all the jobs.
  void sift(std::vector<Job>& jobs, const double* const* references, double threshold,
            std::vector<double*>& free, double* sides);

 private:
  struct Block {
    const Rows* rows;
    std::size_t first, size, offset;
  };
  struct alignas(kLineBytes) Workspace {
    Interpreter interpreter;
    std::vector<InputBlock> inputs;  // one for each block if they all fit the budget, or else one
    double* spare = nullptr;
    Buffer sides = {};
  };

  void add_blocks(const Rows& rows);
  // Returns the block's loss, if the job wants an error.
  double run_block(Workspace& workspace, std::size_t b, const Job& job,
                   const double* const* references);

  const Problem& problem_;
  const Workers& workers_;
  std::vector<Block> blocks_;
  std::size_t train_blocks_ = 0, length_ = 0;
  std::vector<Workspace> workspaces_;
  std::vector<double> losses_;
};

}  // namespace semgp::detail
