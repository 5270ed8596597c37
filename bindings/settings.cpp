// Settings to and from dictionaries.
#include <algorithm>
#include <type_traits>

#include "bindings.hpp"
#include "semgp/detail/fields.hpp"

namespace semgp::python {
namespace {

// Each `read` throws this with what it expected.
struct Expected {
  std::string what;
};

bool is_instance(const py::handle& value, const char* module, const char* type) {
  return py::isinstance(value, py::module_::import(module).attr(type));
}

bool is_bool(const py::handle& value) {
  return py::isinstance<py::bool_>(value) || is_instance(value, "numpy", "bool_");
}

void read(const py::handle& value, bool& out) {
  if (!is_bool(value)) throw Expected{"True or False"};
  out = value.cast<bool>();
}

void read(const py::handle& value, double& out) {
  if (!is_instance(value, "numbers", "Real")) throw Expected{"a number"};
  out = value.cast<double>();
}

void read(const py::handle& value, std::size_t& out) {
  if (!is_instance(value, "numbers", "Integral") || value < py::int_(0) ||
      value > py::int_(SIZE_MAX)) {
    throw Expected{"a whole number that is not negative"};
  }
  out = value.cast<std::size_t>();
}

void read(const py::handle& value, std::string& out) {
  if (!py::isinstance<py::str>(value)) throw Expected{"a text"};
  out = value.cast<std::string>();
}

template <class Enum, class = std::enable_if_t<std::is_enum_v<Enum>>>
void read(const py::handle& value, Enum& out) {
  const detail::Names names = detail::names_of(out);
  const auto found = std::find(names.begin(), names.end(), py::str(value).cast<std::string>());
  if (found == names.end())
    throw Expected{"one of " + py::repr(py::cast(names)).cast<std::string>()};
  out = static_cast<Enum>(found - names.begin());
}

void read(const py::handle& value, EarlyStopping& out) {
  out = EarlyStopping::eval_set;
  if (py::str("eval_set").equal(value)) return;
  if (!is_bool(value)) throw Expected{"True, False or \"eval_set\""};
  out = value.cast<bool>() ? EarlyStopping::held_out : EarlyStopping::off;
}

void read(const py::handle& value, TreeFunction& out) try {
  const bool is_formula = py::isinstance<py::str>(value) && value.contains("=");
  is_formula ? read(value, out.emplace<std::string>()) : read(value, out.emplace<Function>());
} catch (const Expected& expected) {
  throw Expected{expected.what + " or a formula such as \"gauss(a) = exp(-a**2)\""};
}

template <class Value>
void read(const py::handle& value, std::vector<Value>& out) {
  if (py::isinstance<py::str>(value) || !py::isinstance<py::sequence>(value))
    throw Expected{"a list"};
  out.clear();
  try {
    for (const py::handle item : value) read(item, out.emplace_back());
  } catch (const Expected& expected) {
    throw Expected{"a list whose items are each " + expected.what};
  }
}

void read(const py::handle& value, std::pair<double, double>& out) {
  std::vector<double> ends;
  read(value, ends);
  if (ends.size() != 2) throw Expected{"a pair of numbers"};
  out = {ends[0], ends[1]};
}

template <class Value>
void read(const py::handle& value, std::optional<Value>& out) {
  out.reset();
  if (!value.is_none()) read(value, out.emplace());
}

template <class Value>
py::object written(const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    return py::str(detail::names_of(value)[static_cast<std::size_t>(value)]);
  } else {
    return py::cast(value);
  }
}

py::object written(EarlyStopping rule) {
  if (rule == EarlyStopping::eval_set) return py::str("eval_set");
  return py::bool_(rule == EarlyStopping::held_out);
}

py::object written(const TreeFunction& function) {
  return std::visit([](const auto& held) { return written(held); }, function);
}

template <class Value>
py::object written(const std::vector<Value>& values) {
  py::list items;
  for (const Value& value : values) items.append(written(value));
  return py::tuple(items);
}

// Two settings take a function in place of a name.
bool is_hook(const Settings& settings, const std::string& name, const py::handle& value) {
  return (name == "selection" || name == "init") && PyCallable_Check(value.ptr()) &&
         detail::part_of<BreedingSettings>(settings);
}

py::dict dictionary_of(const Settings& settings) {
  py::dict values;
  detail::for_each_setting(settings,
                           [&](auto setting) { values[setting.name] = written(setting.value); });
  return values;
}

}  // namespace

Settings settings_from(const std::string& method, const py::dict& values) {
  Settings settings = default_settings(method);
  detail::for_each_setting(settings, [&](auto setting) {
    try {
      if (values.contains(setting.name) && !is_hook(settings, setting.name, values[setting.name]))
        read(values[setting.name], setting.value);
    } catch (const Expected& expected) {
      throw Error(std::string(setting.name) + " must be " + expected.what + ", got " +
                  std::string(py::repr(values[setting.name])));
    }
  });
  set_hooks(settings, values);
  return settings;
}

void bind_settings(py::module_& module) {
  module.def("defaults",
             [](const std::string& method) { return dictionary_of(default_settings(method)); });
  module.def("validate", [](const std::string& method, const py::dict& values) {
    return validate(settings_from(method, values));
  });
  using detail::MethodRow;
  py::class_<MethodRow>(module, "Method")
      .def(py::init([](const std::string& name) { return detail::method_row(name); }))
      .def_readonly("evolves", &MethodRow::evolves)
      .def_readonly("holds_out", &MethodRow::holds_out)
      .def_readonly("classifies", &MethodRow::classifies)
      .def_readonly("goes_on", &MethodRow::goes_on)
      .def_readonly("finds_laws", &MethodRow::finds_laws);
  py::dict error_names;
  const detail::Names losses = detail::names_of(Loss());
  for (std::size_t k = 0; k < losses.size(); ++k)
    error_names[losses[k].c_str()] = detail::error_name(static_cast<Loss>(k));
  module.attr("error_names") = error_names;
  module.def("preset_names", preset_names);
  module.def("preset", [](const std::string& name) {
    const Settings settings = preset(name);
    return py::make_tuple(detail::method_of(settings).name, dictionary_of(settings));
  });
}

}  // namespace semgp::python
