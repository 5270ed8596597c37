// Operators written in Python.
#include <pybind11/operators.h>

#include "bindings.hpp"

namespace semgp::python {
namespace {

// Python may keep this past the call, so it is disarmed afterwards and hands out copies.
struct BreedingHandle {
  Breeding* operator->() const {
    if (!breeding) throw Error("a Breeding is valid only inside the operator that was given it");
    return breeding;
  }
  Breeding* breeding;
};

py::array copy_of(VectorView view) {
  return array_of(std::vector<double>(view.begin(), view.end()));
}

}  // namespace

Operator operator_from(py::function function) {
  // The engine copies operators without the GIL, which a shared pointer survives.
  const std::shared_ptr<py::function> shared(new py::function(std::move(function)), [](auto* held) {
    const Locked locked;
    delete held;
  });
  return [shared](Breeding& breeding) {
    const Locked locked;
    const auto handle = std::make_shared<BreedingHandle>(BreedingHandle{&breeding});
    const std::unique_ptr<BreedingHandle, void (*)(BreedingHandle*)> disarm(
        handle.get(), [](BreedingHandle* held) { held->breeding = nullptr; });
    const py::object made = (*shared)(handle);
    if (made.is_none()) throw StopFit{};  // the Python side holds the exception
    return made.cast<Recipe>();
  };
}

void bind_operator(py::module_& module) {
  py::class_<Recipe> recipes(
      module, "Recipe", "A formula for an offspring. Combine recipes and numbers with + - * /.");
  std::size_t function = 0;
  for (const detail::Primitive& row : detail::kPrimitives) {
    if (!row.function_name) continue;
    const auto unary = [chosen = static_cast<Function>(function++)](const Recipe& a) {
      return apply_function(chosen, {a});
    };
    if (row.arity == 1) recipes.def(row.function_name, unary, row.formula);
  }
  recipes.def(py::init<double>())
      .def(py::self + py::self)
      .def(py::self - py::self)
      .def(py::self * py::self)
      .def(py::self / py::self)
      .def(py::self + double())
      .def(py::self - double())
      .def(py::self * double())
      .def(py::self / double())
      .def(double() + py::self)
      .def(double() - py::self)
      .def(double() * py::self)
      .def(double() / py::self)
      .def("__neg__", [](const Recipe& a) { return -1.0 * a; })
      .def("logistic", logistic, "1 / (1 + exp(-self))")
      .def("gate", gate, "1/2 + aq(self, self) / 2")
      .def("aq", aq, "self / sqrt(1 + other^2)");

  using Handle = const BreedingHandle&;
  py::class_<BreedingHandle, std::shared_ptr<BreedingHandle>>(
      module, "Breeding", "What a custom operator sees. It is valid only during the call.")
      .def_property_readonly("generation", [](Handle h) { return h->generation(); })
      .def_property_readonly("population_size", [](Handle h) { return h->population_size(); })
      .def_property_readonly("target", [](Handle h) { return copy_of(h->target()); })
      .def("semantics", [](Handle h, std::size_t i) { return copy_of(h->semantics(i)); })
      .def("error", [](Handle h, std::size_t i) { return h->error(i); })
      .def("select", [](Handle h) { return h->select(); })
      .def("uniform", [](Handle h) { return h->uniform(); })
      .def("random_tree", [](Handle h) { return h->random_tree(); })
      .def("parent", [](Handle h, std::size_t i) { return h->parent(i); })
      .def("input", [](Handle h, std::size_t column) { return h->input(column); })
      .def("evaluate",
           [](Handle h, const Recipe& recipe) { return array_of(h->evaluate(recipe)); });
}

}  // namespace semgp::python
