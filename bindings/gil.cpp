#include "gil.hpp"

#include <atomic>
#include <chrono>
#include <thread>

namespace py = pybind11;

namespace semgp::python {
namespace {

using namespace std::chrono_literals;

std::atomic<std::thread::id> exiting_thread;
std::atomic<int> admitted{0};
thread_local int admissions_held = 0;

void begin_exit() {
  exiting_thread = std::this_thread::get_id();
  const py::gil_scoped_release unlocked;
  const auto deadline = std::chrono::steady_clock::now() + 2s;
  while (admitted > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(1ms);
  }
}

}  // namespace

void watch_for_exit() {
  py::module_::import("atexit").attr("register")(py::cpp_function(begin_exit));
}

Admission::Admission() {
  // A thread that is already inside a callback may hold the lock, and must go on.
  if (admissions_held++ > 0) return;
  ++admitted;
  const std::thread::id exiting = exiting_thread;
  if (exiting == std::thread::id() || exiting == std::this_thread::get_id()) return;
  --admitted;
  if (PyGILState_Check()) PyEval_SaveThread();
  for (;;) std::this_thread::sleep_for(1h);
}

Admission::~Admission() {
  if (--admissions_held == 0) --admitted;
}

}  // namespace semgp::python
