// Giving up Python's lock for the engine's work, and taking it back.
//
// Python ends a daemon thread that asks for the lock during shutdown by unwinding its stack, which
// aborts the process if the engine is on it. So once exit has begun, such a thread sleeps instead.
#pragma once

#include <pybind11/pybind11.h>

#include <optional>

namespace semgp::python {

void watch_for_exit();

// While one lives, exit waits a moment for this thread to leave Python.
class Admission {
 public:
  Admission();
  Admission(const Admission&) = delete;
  ~Admission();
};

// For calls from the engine into Python.
class Locked {
  Admission admission_;
  pybind11::gil_scoped_acquire lock_;
};

class Unlocked {
 public:
  ~Unlocked() {
    const Admission admission;
    released_.reset();
  }

 private:
  std::optional<pybind11::gil_scoped_release> released_{std::in_place};
};

template <class Work>
auto unlocked(Work work) {
  const Unlocked released;
  return work();
}

}  // namespace semgp::python
