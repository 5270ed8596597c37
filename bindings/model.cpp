#include "bindings.hpp"
#include "semgp/detail/inspect.hpp"

namespace semgp::python {
namespace {

py::array_t<double> predict(const Model& model, const Matrix& inputs, std::size_t threads) {
  const MatrixView rows = view_of(inputs);
  py::array_t<double> out(inputs.shape(0));
  double* values = out.mutable_data();
  unlocked([&] { model.predict(rows, values, threads); });
  return out;
}

py::array predict_proba(const Model& model, const Matrix& inputs, std::size_t threads) {
  const MatrixView rows = view_of(inputs);
  return array_of(unlocked([&] { return model.predict_proba(rows, threads); }));
}

py::array_t<double> predict_gradient(const Model& model, const Matrix& inputs,
                                     std::size_t threads) {
  const MatrixView rows = view_of(inputs);
  py::array_t<double> out(static_cast<py::ssize_t>(rows.rows * model.gradient_size()));
  double* values = out.mutable_data();
  unlocked([&] { model.predict_gradient(rows, values, threads); });
  return out;
}

py::tuple compress(const Model& model, const Matrix& inputs, std::size_t max_terms,
                   std::optional<bool> single, std::size_t threads) {
  const MatrixView rows = view_of(inputs);
  std::optional<Precision> precision;
  if (single) precision = *single ? Precision::float32 : Precision::float64;
  const Compressed small =
      unlocked([&] { return model.compress(rows, max_terms, precision, threads); });
  return py::make_tuple(small.model, small.terms, small.distance);
}

std::vector<double> importances(const Model& model, std::size_t threads) {
  return unlocked([&] { return model.importances(threads); });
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
      .def("with_settings", detail::with_settings)
      .def("with_names", detail::with_names)
      .def("predict_proba", predict_proba)
      .def("predict_gradient", predict_gradient)
      .def("compress", compress)
      .def_property_readonly("is_single",
                             [](const Model& m) { return m.precision() == Precision::float32; })
      .def("outside",
           [](const Model& model, const Matrix& rows) { return model.outside(view_of(rows)); })
      .def("importances", importances)
      .def_property_readonly("classes", &Model::classes)
      .def_property_readonly("method", &Model::method)
      .def_property_readonly("settings", &Model::settings)
      .def_property_readonly("feature_count", &Model::feature_count)
      .def_property_readonly("feature_names", &Model::feature_names)
      .def_property_readonly("used_features", &Model::used_features)
      .def_property_readonly("node_count", &Model::node_count)
      .def_property_readonly("formula_size", &Model::formula_size)
      .def_property_readonly("neighbor_count", &Model::neighbor_count)
      .def_property_readonly("training_rows", [](const Model& model) {
        return array_of(model.training_rows(), holding(model));
      });
  module.def("import_gsgp_cpp", import_gsgp_cpp);
}

}  // namespace semgp::python
