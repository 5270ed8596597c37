#include "semgp/detail/inspect.hpp"

#include "models/model_data.hpp"
#include "models/symbolic.hpp"
#include "support/text.hpp"

namespace semgp::detail {

const Encoder& Inspect::encoder(const Model& model) { return data(model).encoder; }
Link Inspect::link(const Model& model) { return data(model).link; }
const Summary& Inspect::summary(const Model& model) { return data(model).summary; }

const RegisterCode& Inspect::code(const Model& model) {
  require(data(model).expression != nullptr, "the model has no expression");
  return data(model).expression->code();
}

SymbolicForm Inspect::symbolic_form(const Model& model) {
  return detail::symbolic_form(model.graph(), encoder(model), link(model));
}

Model Inspect::with_notes(const Model& model, std::map<std::string, std::string> notes) {
  ModelData changed = data(model);
  changed.summary.notes = std::move(notes);
  return make_model(std::move(changed));
}

}  // namespace semgp::detail
