#include "bindings.hpp"

namespace semgp::python {
namespace {

py::array_t<double> predict(const Model& model, const Matrix& inputs, std::size_t threads) {
  const MatrixView rows = view_of(inputs);
  py::array_t<double> out(inputs.shape(0));
  double* values = out.mutable_data();
  const Unlocked unlocked;
  model.predict(rows, values, threads);
  return out;
}

// Each step as a list of (op, index, value).
py::list steps_of(const Model& model) {
  py::list steps;
  std::size_t at = 0;
  for (const std::size_t end : model.graph().ends) {
    py::list step;
    for (; at < end; ++at) {
      const detail::Token& token = model.graph().tokens[at];
      step.append(py::make_tuple(static_cast<int>(token.op), token.index, token.value));
    }
    steps.append(step);
  }
  return steps;
}

}  // namespace

void bind_model(py::module_& module) {
  const auto to_bytes = [](const Model& model) { return py::bytes(model.to_bytes()); };
  const auto from_bytes = [](const py::bytes& bytes) { return Model::from_bytes(bytes); };
  py::class_<Model>(module, "Model")
      .def(py::init(from_bytes))
      .def("__reduce__",
           [=](const Model& model) {
             return py::make_tuple(py::type::of<Model>(), py::make_tuple(to_bytes(model)));
           })
      .def_static("load", &Model::load)
      .def("save", &Model::save)
      .def("to_bytes", to_bytes)
      .def("predict", predict)
      .def("with_neighbors", &Model::with_neighbors)
      .def("steps", steps_of)
      .def_property_readonly("method", &Model::method)
      .def_property_readonly("settings", &Model::settings)
      .def_property_readonly("feature_count", &Model::feature_count)
      .def_property_readonly("feature_names", &Model::feature_names)
      .def_property_readonly("used_features", &Model::used_features)
      .def_property_readonly("node_count", &Model::node_count)
      .def_property_readonly("formula_size", &Model::formula_size)
      .def_property_readonly("neighbor_count", &Model::neighbor_count)
      .def_property_readonly("centres", [](const Model& model) { return model.scaling().centre; })
      .def_property_readonly("factors", [](const Model& model) { return model.scaling().factor; })
      .def_property_readonly("training_rows", [](const Model& model) {
        return array_of(model.training_rows(), holding(model));
      });
  module.def("import_gsgp_cpp", import_gsgp_cpp);
}

}  // namespace semgp::python
