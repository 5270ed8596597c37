#pragma once

#include <chrono>
#include <optional>

#include "semgp/fit.hpp"

namespace semgp::detail {

// Keeps a fit's time, and decides when it must stop.
class Watch {
 public:
  using Clock = std::chrono::steady_clock;

  Watch(const Control& control, Clock::time_point start) : control_(control), start_(start) {}

  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  // For between generations.
  bool should_stop() {
    const double now = seconds();
    if (control_.interrupted && !interrupted_at_ && now >= next_poll_) {
      next_poll_ = now + kPollSeconds;
      if (control_.interrupted()) interrupted_at_ = now;
    }
    return interrupted_at_ || is_late(now);
  }
  bool out_of_time() const { return is_late(seconds()); }
  bool interrupted() const { return interrupted_at_.has_value(); }

  // For inside a generation. One that is cut short cannot be saved, so it gets a moment to end,
  // and when time runs out on a run that must be saved, it gets all that it needs.
  void abandon_if_overdue() {
    if (!armed || !should_stop() || control_.ranks.count > 1) return;  // ranks stop together
    const bool must_save = control_.keep_state || !control_.checkpoint.empty();
    if (interrupted_at_ ? seconds() > *interrupted_at_ + kGraceSeconds : !must_save)
      throw StopFit{};
  }

  bool armed = false;
  double tracing_seconds = 0;

 private:
  bool is_late(double now) const {
    return control_.max_time &&
           now - (control_.in_study ? tracing_seconds : 0) >= *control_.max_time;
  }

  static constexpr double kPollSeconds = 0.05;
  static constexpr double kGraceSeconds = 0.2;

  const Control& control_;
  Clock::time_point start_;
  double next_poll_ = 0;
  std::optional<double> interrupted_at_;
};

// Adds the seconds for which it lives to a total, unless that is null. One that runs inside another
// does not count twice.
class Stopwatch {
 public:
  explicit Stopwatch(double* total) : total_(total), offset_(total ? *total - now() : 0) {}
  ~Stopwatch() {
    if (total_) *total_ = offset_ + now();
  }

 private:
  static double now() {
    return std::chrono::duration<double>(Watch::Clock::now().time_since_epoch()).count();
  }

  double* total_;
  double offset_;
};

}  // namespace semgp::detail
