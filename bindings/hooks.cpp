// Operators and hooks written in Python.
#include <pybind11/operators.h>

#include "bindings.hpp"
#include "semgp/detail/fields.hpp"

namespace semgp::python {
namespace {

using namespace py::literals;

// Python may keep this past the call, so it is disarmed afterwards. What it hands out is a copy, or
// keeps its own memory alive.
struct BreedingHandle {
  Breeding* operator->() const {
    if (!breeding) throw Error("a Breeding is valid only inside the function that was given it");
    return breeding;
  }
  Breeding* breeding;
};

py::array copy_of(VectorView view) {
  return array_of(std::vector<double>(view.begin(), view.end()));
}

py::object weights_of(VectorView weights) {
  return weights.size ? py::object(copy_of(weights)) : py::none();
}

py::object operators_of(const std::vector<Origin>& origins) {
  const char* names[] = {"initial", "copy",    "crossover", "mutation",
                         "inflate", "deflate", "custom"};
  py::list all;
  for (const Origin& origin : origins) all.append(names[origin.kind]);
  return py::array(all);
}

py::array parents_of(const std::vector<Origin>& origins) {
  return py::array_t<int>({origins.size(), std::size_t{2}}, {sizeof(Origin), sizeof(int)},
                          origins[0].parents);
}

// A function that the engine may copy and drop without the GIL.
class PythonHook {
 public:
  explicit PythonHook(const py::object& function)
      : name(py::str(py::getattr(function, "__qualname__", py::str()))),
        function_(new py::object(function), [](py::object* held) {
          const Locked locked;
          delete held;
        }) {}

  template <class... Arguments>
  py::object call(Arguments... arguments) const {
    py::object made = (*function_)(arguments...);
    if (made.is_none()) throw StopFit{};  // the Python side holds the exception
    return made;
  }

  template <class Made, class... Arguments>
  Made breed(Breeding& breeding, Arguments... arguments) const {
    const Locked locked;
    const auto handle = std::make_shared<BreedingHandle>(BreedingHandle{&breeding});
    const std::unique_ptr<BreedingHandle, void (*)(BreedingHandle*)> disarm(
        handle.get(), [](BreedingHandle* held) { held->breeding = nullptr; });
    return call(handle, arguments...).template cast<Made>();
  }

  std::string name;

 private:
  std::shared_ptr<py::object> function_;
};

// Other values than functions are settings, if `has_names`, and otherwise mistakes.
std::optional<PythonHook> hook_in(const py::dict& values, const char* key, bool has_names) {
  if (!values.contains(key) || values[key].is_none()) return {};
  if (PyCallable_Check(values[key].ptr())) return PythonHook(values[key]);
  if (!has_names) throw Error(std::string(key) + " must be callable");
  return {};
}

template <class Call>
void set_breeding(Hook<Call>& out, const std::optional<PythonHook>& hook) {
  if (!hook) return;
  out.name = hook->name;
  out.call = [hook](Breeding& breeding, auto... count) {
    return hook->breed<typename Call::result_type>(breeding, count...);
  };
}

}  // namespace

void set_hooks(Settings& settings, const py::dict& values) {
  auto* breeding = detail::part_of<BreedingSettings>(settings);
  if (!breeding) return;
  const auto custom = hook_in(values, "custom_operator", false);
  if (auto* gsgp = detail::part_of<GsgpSettings>(settings))
    set_breeding(gsgp->custom_operator, custom);
  if (auto* slim = detail::part_of<SlimGsgpSettings>(settings))
    set_breeding(slim->custom_operator, custom);
  Hooks& hooks = breeding->hooks;
  set_breeding(hooks.selection, hook_in(values, "selection", true));
  set_breeding(hooks.init, hook_in(values, "init", true));
  if (const auto hook = hook_in(values, "survival", false)) {
    hooks.survival.name = hook->name;
    hooks.survival.call = [hook](const Candidates& all, std::size_t count) {
      const Locked locked;
      const py::list recorded;  // which Python may safely keep
      const py::dict seen("generation"_a = all.generation, "population_size"_a = all.errors.size(),
                          "errors"_a = copy_of(all.errors), "sizes"_a = copy_of(all.sizes),
                          "population"_a = array_of(all.semantics),
                          "target"_a = copy_of(all.target), "weights"_a = weights_of(all.weights),
                          "operators"_a = operators_of(all.origins),
                          "parents"_a = parents_of(all.origins), "recorded"_a = recorded);
      const py::object chosen = hook->call(seen, count, all.seed);
      for (const auto& [name, value] : recorded.cast<std::vector<std::pair<std::string, double>>>())
        all.record(name, value);
      return chosen.cast<std::vector<std::size_t>>();
    };
  }
  if (const auto hook = hook_in(values, "fitness", false)) {
    hooks.fitness.name = hook->name;
    hooks.fitness.call = [hook](const SharedMatrix& semantics, VectorView target,
                                VectorView weights) {
      const Locked locked;
      const Vector errors = hook->call(array_of(semantics), copy_of(target), weights_of(weights));
      return std::vector<double>(errors.data(), errors.data() + errors.size());
    };
  }
}

void bind_hooks(py::module_& module) {
  py::class_<Recipe> recipes(
      module, "Recipe", "A formula for an offspring. Combine recipes and numbers with + - * / **.");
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
      .def("__pow__", [](const Recipe& a, const Recipe& b) { return pow(a, b); })
      .def("__pow__", [](const Recipe& a, double b) { return pow(a, b); })
      .def("__rpow__", [](const Recipe& b, double a) { return pow(a, b); })
      .def("__abs__", [](const Recipe& a) { return abs(a); })
      .def("__repr__", &Recipe::to_string)
      .def("__neg__", [](const Recipe& a) { return -1.0 * a; })
      .def("logistic", logistic, "1 / (1 + exp(-self))")
      .def("gate", gate, "1/2 + aq(self, self) / 2")
      .def("aq", aq, "self / sqrt(1 + other^2)");

  using Handle = const BreedingHandle&;
  py::class_<BreedingHandle, std::shared_ptr<BreedingHandle>>(
      module, "Breeding",
      "What a custom operator or an init hook sees. It is valid only during the call.")
      .def_property_readonly("generation", [](Handle h) { return h->generation(); })
      .def_property_readonly("population_size", [](Handle h) { return h->population_size(); })
      .def_property_readonly("target", [](Handle h) { return copy_of(h->target()); })
      .def_property_readonly("slot", [](Handle h) { return h->slot(); })
      .def_property_readonly("input_count", [](Handle h) { return h->input_count(); })
      .def_property_readonly("weights", [](Handle h) { return weights_of(h->weights()); })
      .def_property_readonly("errors", [](Handle h) { return copy_of(h->errors()); })
      .def_property_readonly("sizes", [](Handle h) { return array_of(h->sizes()); })
      .def_property_readonly("population", [](Handle h) { return array_of(h->population()); })
      .def_property_readonly("operators", [](Handle h) { return operators_of(h->origins()); })
      .def_property_readonly("parents", [](Handle h) { return parents_of(h->origins()); })
      .def(
          "record",
          [](Handle h, const std::string& name, const py::object& value) {
            h->record(name, py::float_(value));
          },
          "name"_a, "value"_a)
      .def("_recipe_of", [](Handle h, const Model& model) { return h->recipe_of(model); })
      .def("semantics", [](Handle h, std::size_t i) { return copy_of(h->semantics(i)); })
      .def("error", [](Handle h, std::size_t i) { return h->error(i); })
      .def("select", [](Handle h) { return h->select(); })
      .def("uniform", [](Handle h) { return h->uniform(); })
      .def(
          "random_tree",
          [](Handle h, std::optional<std::size_t> depth) {
            return depth ? h->random_tree_of_depth(*depth) : h->random_tree();
          },
          py::arg("depth") = py::none())
      .def("parent", [](Handle h, std::size_t i) { return h->parent(i); })
      .def("blocks", [](Handle h, std::size_t i) { return h->blocks(i); })
      .def("input", [](Handle h, std::size_t column) { return h->input(column); })
      .def("evaluate", [](Handle h, const Recipe& recipe) { return array_of(h->evaluate(recipe)); })
      .def(
          "evaluate",
          [](Handle h, const Recipe& recipe, const py::object& rows) {
            const py::module_ python = py::module_::import("semgp._estimators.evolving");
            return python.attr("outputs_on")(h->model_of(recipe), rows);
          },
          "recipe"_a, "X"_a);
}

}  // namespace semgp::python
