#include "support/workers.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <exception>

#include "support/text.hpp"

namespace semgp::detail {
namespace {

constexpr std::size_t kMaxThreads = 4096;
// With less work than this for each thread, waking a team costs more than it saves.
constexpr double kNanosecondsPerThread = 50'000;
// Reading the clock after every short task would show in the run time.
constexpr double kNanosecondsPerPoll = 100'000;

std::atomic<bool> forked{false};
[[maybe_unused]] const int fork_hook = pthread_atfork(nullptr, nullptr, [] { forked = true; });

bool must_be_serial() { return forked || omp_in_parallel(); }

}  // namespace

std::size_t allowed_threads() {
  if (must_be_serial()) return 1;
  return static_cast<std::size_t>(std::min(omp_get_max_threads(), omp_get_num_procs()));
}

Workers::Workers(std::size_t threads, std::function<void()> poll)
    : threads_(threads == 0 ? allowed_threads() : threads), poll_(std::move(poll)) {
  require(threads <= kMaxThreads, "the thread count must be at most ", kMaxThreads, ", got ",
          threads);
}

void Workers::run(std::size_t count, double nanoseconds, const void* task, Call call) const {
  const bool polling = nanoseconds > kNanosecondsPerPoll;
  const auto worthwhile = static_cast<std::size_t>(nanoseconds / kNanosecondsPerThread);
  const auto team = static_cast<int>(std::min({threads_, count, worthwhile}));
  if (team <= 1 || must_be_serial()) {
    for (std::size_t index = 0; index < count; ++index) {
      if (polling) poll(0);
      call(task, index, 0);
    }
    return;
  }

  std::atomic<std::size_t> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
#pragma omp parallel num_threads(team)
  {
    const auto thread = static_cast<std::size_t>(omp_get_thread_num());
    try {
      for (std::size_t index = next++; index < count; index = next++) {
        if (polling) poll(thread);
        call(task, index, thread);
      }
    } catch (...) {
      next = count;
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace semgp::detail
