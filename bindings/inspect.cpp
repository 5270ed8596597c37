// The insides of a model, for Python to describe, export and feed it.
#include "bindings.hpp"

namespace semgp::python {
namespace {

using namespace py::literals;
using namespace detail;

py::list columns_of(const Model& model) {
  const Encoder& encoder = Inspect::encoder(model);
  py::list columns;
  for (std::size_t j = 0; j < encoder.width; ++j) {
    const ColumnEncoding& c = encoder.column(j);
    columns.append(
        py::make_tuple(static_cast<int>(c.kind), c.levels, c.low, c.high, c.fill, c.had_gaps));
  }
  return columns;
}

py::list features_of(const Model& model) {
  const Encoder& encoder = Inspect::encoder(model);
  py::list features;
  for (std::size_t j = 0; j < encoder.feature_count(); ++j) {
    const Feature f = encoder.feature(j);
    py::object clip = py::none(), scaling = py::none();
    if (f.clips()) clip = py::make_tuple(f.low, f.high);
    if (encoder.scales())
      scaling = py::make_tuple(encoder.scaling.centre[j], encoder.scaling.factor[j]);
    features.append(py::make_tuple(f.column, static_cast<int>(f.form), f.parameter, clip, scaling));
  }
  return features;
}

py::dict summary_of(const Model& model) {
  const Summary& s = Inspect::summary(model);
  return py::dict("target"_a = s.target, "target_spread"_a = s.target_spread,
                  "train_error"_a = s.train_error, "validation_error"_a = s.validation_error,
                  "notes"_a = s.notes, "link"_a = static_cast<int>(Inspect::link(model)),
                  "fills_gaps"_a = Inspect::encoder(model).fills_gaps);
}

py::tuple code_of(const Model& model) {
  const RegisterCode& code = Inspect::code(model);
  py::list statements;
  std::size_t at = 0;
  for (const std::size_t end : code.graph.ends) {
    py::list tokens;
    for (; at < end; ++at) {
      const Token& token = code.graph.tokens[at];
      tokens.append(py::make_tuple(detail::code_of(token.op), token.index, token.value));
    }
    statements.append(tokens);
  }
  return py::make_tuple(statements, code.destinations, code.graph.outputs, code.registers);
}

py::tuple symbolic_of(const Model& model) {
  const SymbolicForm form = Inspect::symbolic_form(model);
  py::list nodes;
  for (const SymbolicNode& node : form.nodes) {
    nodes.append(py::make_tuple(node.head, node.value, node.arguments, node.absorbed, node.depth));
  }
  return py::make_tuple(nodes, form.roots);
}

}  // namespace

void bind_inspection(py::module_& module) {
  py::list primitives;
  for (const Primitive& row : kPrimitives)
    primitives.append(py::make_tuple(row.name, row.arity, row.formula));
  module.attr("primitives") = primitives;
  module.def("columns_of", columns_of);
  module.def("features_of", features_of);
  module.def("summary_of", summary_of);
  module.def("code_of", code_of);
  module.def("symbolic_of", symbolic_of);
  module.def("gradient_of", Inspect::gradient);
  module.def("with_notes", Inspect::with_notes);
  module.def("copy_groups", [](const Matrix& inputs, const Vector& target) {
    return array_of(copy_groups(view_of(inputs), view_of(target)));
  });
}

}  // namespace semgp::python
