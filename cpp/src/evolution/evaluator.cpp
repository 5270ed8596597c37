#include "evolution/evaluator.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace semgp::detail {
namespace {

// Long enough to spread the cost of decoding, short enough for a tree's scratch to stay in cache.
constexpr std::size_t kBlockRows = 1024;
constexpr std::size_t kTasksPerThread = 16;
constexpr std::size_t kMostJobsPerTask = 256;
constexpr std::size_t kLongProgram = 1000;  // tokens that are worth a look at the clock

// Jobs don't come in the order in which their programs lie in memory.
void prefetch_after(const std::vector<Evaluator::Job>& jobs, std::size_t j) {
  if (j + 2 >= jobs.size()) return;
  __builtin_prefetch(jobs[j + 2].program);
  const Program& next = *jobs[j + 1].program;
  for (std::size_t i = 0; i < next.size(); i += kLineBytes / sizeof(Token))
    __builtin_prefetch(&next[i]);
}

}  // namespace

Evaluator::Evaluator(const Problem& problem, const Workers& workers, bool with_eval_rows)
    : problem_(problem), workers_(workers) {
  add_blocks(problem.train);
  train_blocks_ = blocks_.size();
  if (with_eval_rows) add_blocks(problem.eval);

  std::size_t longest = 0;
  for (const Block& block : blocks_) longest = std::max(longest, block.size);
  const bool all_fit = length_ * problem.features() * InputBlock::kForms * sizeof(double) <=
                       InputBlock::kBudgetBytes;
  for (std::size_t thread = 0; thread < workers.threads(); ++thread) {
    workspaces_.push_back(
        {Interpreter(longest), std::vector<InputBlock>(all_fit ? blocks_.size() : 1)});
  }
}

void Evaluator::add_blocks(const Rows& rows) {
  if (rows.count == 0) return;
  const std::size_t size = padded(divide_up(rows.count, divide_up(rows.count, kBlockRows)));
  for (std::size_t first = 0; first < rows.count; first += size) {
    blocks_.push_back({&rows, first, std::min(size, rows.count - first), length_ + first});
  }
  length_ += padded(rows.count);
}

double Evaluator::run_block(Workspace& workspace, std::size_t b, const Job& job,
                            const double* const* references) {
  const Block& block = blocks_[b];
  InputBlock& inputs = workspace.inputs[can_sift() ? b : 0];
  inputs.move_to(*block.rows, block.first, block.size);
  const double* target =
      b < train_blocks_ && job.error ? &problem_.target.data()[block.first] : nullptr;
  const bool plain = problem_.metric == Metric::rmse && !problem_.weighted;
  const Token* tokens = job.program->data();
  double* out = job.out + block.offset;
  const double squares =
      workspace.interpreter.run(tokens, tokens + job.program->size(), inputs, references,
                                block.offset, out, plain ? target : nullptr);
  if (plain || !target) return squares;
  return problem_.loss()(
      out, target, problem_.weighted ? problem_.weights() + block.first : nullptr, block.size);
}

void Evaluator::sift(std::vector<Job>& jobs, const double* const* references, double threshold,
                     std::vector<double*>& free, double* sides) {
  const Kernels& k = kernels();
  const std::size_t rows = problem_.train.count;
  for (Workspace& workspace : workspaces_) {
    workspace.spare = free.back();
    free.pop_back();
    if (sides) workspace.sides = Buffer::zeros(rows);
  }
  std::atomic<std::size_t> taken{0};
  const std::size_t batch =
      std::min(kMostJobsPerTask, divide_up(jobs.size(), kTasksPerThread * workers_.threads()));
  workers_.for_each(
      divide_up(jobs.size(), batch), cost_of(jobs.size()),
      [&](std::size_t task, std::size_t thread) {
        Workspace& workspace = workspaces_[thread];
        for (std::size_t j = task * batch; j < std::min((task + 1) * batch, jobs.size()); ++j) {
          Job& job = jobs[j];
          prefetch_after(jobs, j);
          if (job.program->size() > kLongProgram) workers_.poll(thread);
          job.out = workspace.spare;
          double total = 0;
          for (std::size_t b = 0; b < train_blocks_; ++b)
            total += run_block(workspace, b, job, references);
          job.result = problem_.error_from(total, static_cast<double>(rows));
          if (sides) k.tally_sides(job.out, problem_.target.data(), workspace.sides.data(), rows);
          const std::size_t place = job.result <= threshold ? ++taken : free.size() + 1;
          if (place > free.size()) {
            job.out = nullptr;
            continue;
          }
          for (std::size_t b = train_blocks_; b < blocks_.size(); ++b)
            run_block(workspace, b, job, references);
          workspace.spare = free[free.size() - place];
        }
      });
  free.resize(free.size() - std::min<std::size_t>(taken, free.size()));
  if (sides) std::fill_n(sides, padded(rows), 0.0);
  for (const Workspace& workspace : workspaces_) {
    free.push_back(workspace.spare);
    if (sides) k.add_scaled(workspace.sides.data(), 1, sides, rows);  // whole numbers, so exact
  }
  for (const Job& job : jobs) *job.error = job.result;
}

void Evaluator::run(const std::vector<Job>& jobs, const double* const* references) {
  if (jobs.empty()) return;
  // A task is some of the jobs on one block: few rows are split by job, and many by row.
  const std::size_t wanted = workers_.threads() == 1 ? 1 : kTasksPerThread * workers_.threads();
  const std::size_t batch =
      std::min(kMostJobsPerTask, divide_up(jobs.size(), divide_up(wanted, blocks_.size())));
  const std::size_t batches = divide_up(jobs.size(), batch);
  losses_.resize(jobs.size() * train_blocks_);

  workers_.for_each(
      batches * blocks_.size(), cost_of(jobs.size()), [&](std::size_t task, std::size_t thread) {
        const std::size_t b = task / batches, first_job = task % batches * batch;
        for (std::size_t j = first_job; j < std::min(first_job + batch, jobs.size()); ++j) {
          prefetch_after(jobs, j);
          if (jobs[j].program->size() > kLongProgram) workers_.poll(thread);
          const double loss = run_block(workspaces_[thread], b, jobs[j], references);
          if (b < train_blocks_) losses_[b * jobs.size() + j] = loss;
        }
      });

  for (std::size_t j = 0; j < jobs.size(); ++j) {
    if (!jobs[j].error) continue;
    double total = 0;
    for (std::size_t b = 0; b < train_blocks_; ++b) total += losses_[b * jobs.size() + j];
    *jobs[j].error = problem_.error_from(total, static_cast<double>(problem_.train.count));
  }
}

}  // namespace semgp::detail
