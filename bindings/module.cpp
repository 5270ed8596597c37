#include "bindings.hpp"
#include "semgp/detail/files.hpp"

namespace {

// A message may quote a path or a corrupt file, so it need not be valid UTF-8.
py::object message_of(const std::exception& error) {
  return py::bytes(error.what()).attr("decode")("utf-8", "replace");
}

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const semgp::StopFit&) {  // Ctrl-C in a hook, once there was no search left to stop
    PyErr_SetNone(PyExc_KeyboardInterrupt);
  } catch (const semgp::FileError& error) {
    PyErr_SetObject(PyExc_OSError, py::make_tuple(error.code, message_of(error)).ptr());
  } catch (const semgp::OutOfMemory& error) {
    PyErr_SetObject(PyExc_MemoryError, message_of(error).ptr());
  } catch (const semgp::Error& error) {
    PyErr_SetObject(PyExc_ValueError, message_of(error).ptr());
  }
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  using namespace semgp::python;
  py::register_local_exception_translator(translate);
  watch_for_exit();
  module.attr("version") = semgp::version();
  module.def("config", [] {
    const semgp::Config config = semgp::config();
    using namespace py::literals;
    return py::dict("kernels"_a = config.kernels, "available_kernels"_a = config.available_kernels,
                    "threads"_a = config.threads, "kd_tree"_a = config.kd_tree);
  });
  module.def("write_file", semgp::detail::write_file);
  module.def("replaceable_file", [](const std::string& path) {
    return py::bytes(semgp::detail::replaceable_file(path).value_or(""));
  });
  bind_settings(module);
  bind_model(module);
  bind_inspection(module);
  bind_hooks(module);
  bind_fit(module);
}
