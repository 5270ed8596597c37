#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <utility>

namespace semgp::detail {

std::size_t allowed_threads();

// All parallel work goes through here. It runs serially in a forked child, where libgomp would
// hang, inside a caller's parallel region, and for a while after other programs have kept its
// threads off their CPUs. One thread at a time may use it.
class Workers {
 public:
  // `poll` runs on the calling thread between tasks, and may throw to abandon the rest.
  explicit Workers(std::size_t threads, std::function<void()> poll = nullptr);

  std::size_t threads() const { return threads_; }

  // Calls task(index, thread) for each index below `count`. `nanoseconds` is a rough cost of the
  // whole, and decides how many threads are worth waking. The first exception is rethrown.
  template <class Task>
  void for_each(std::size_t count, double nanoseconds, const Task& task) const {
    run(count, nanoseconds, &task, [](const void* erased, std::size_t index, std::size_t thread) {
      (*static_cast<const Task*>(erased))(index, thread);
    });
  }

  // For long tasks: lets the one on the calling thread notice a stop.
  void poll(std::size_t thread) const {
    if (thread == 0 && poll_) poll_();
  }

 private:
  using Call = void (*)(const void*, std::size_t, std::size_t);
  void run(std::size_t count, double nanoseconds, const void* task, Call call) const;

  std::size_t threads_;
  std::function<void()> poll_;
  mutable std::chrono::steady_clock::time_point serial_until_;
};

}  // namespace semgp::detail
