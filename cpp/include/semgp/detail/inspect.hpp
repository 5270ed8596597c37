// Not part of the interface: what the bindings need to see of a model, to describe and export it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "semgp/detail/encoder.hpp"
#include "semgp/model.hpp"

namespace semgp::detail {

// The last stage of a model, from the graph's scores to predictions. Files hold the numbers.
enum class Link : std::uint8_t {
  identity,
  exp,       // the guarded primitive
  logistic,  // one score: the log odds of the second class
  softmax,   // a score for each class
};

// What a model says of the fit that made it. NaN stands for what is not known.
struct Summary {
  std::string target = {};
  double target_spread = std::numeric_limits<double>::quiet_NaN();
  double train_error = target_spread, validation_error = target_spread;
  std::map<std::string, std::string> notes = {};  // what Python needs to read new rows alike
};

// A graph whose references name registers. Statement i writes register destinations[i].
struct RegisterCode {
  Graph graph;  // its outputs are registers too
  std::vector<std::uint32_t> destinations;
  std::size_t registers = 0;
};

// A node of the flat formula in SymPy's terms. Its arguments come before it in the list.
struct SymbolicNode {
  std::string head;  // "number", "exact", "feature", "column", or a function of the formulas
  double value = 0;  // the number, or the index
  std::vector<std::uint32_t> arguments = {};
  std::uint32_t absorbed = 0;  // bit k: argument k is a like sum or product, and merges into this
  std::size_t depth = 0;
};

// The list, and the place in it of each output's root.
struct SymbolicForm {
  std::vector<SymbolicNode> nodes;
  std::vector<std::uint32_t> roots;
};

struct SEMGP_API Inspect {
  static const ModelData& data(const Model& model) { return *model.data_; }
  static const Encoder& encoder(const Model& model);
  static Link link(const Model& model);
  static const Summary& summary(const Model& model);
  static const RegisterCode& code(const Model& model);
  static SymbolicForm symbolic_form(const Model& model);
  static Model gradient(const Model& model);  // to run and export, but not to save
  static Model with_notes(const Model& model, std::map<std::string, std::string> notes);
};

// A number for each row that its copies share, or nothing if rows should be dealt singly.
SEMGP_API std::vector<double> copy_groups(const MatrixView& inputs, VectorView target);

}  // namespace semgp::detail
