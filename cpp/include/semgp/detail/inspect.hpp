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
  kCount
};

struct FittedConstant {
  std::string name;
  double value, standard_error;
};

// What the law search says of a formula.
struct LawSummary {
  bool exact = false;
  std::string noise = {};  // empty if the formula was never scored
  double description_length = std::numeric_limits<double>::quiet_NaN();
  std::vector<FittedConstant> constants = {};
  std::string guess = {};  // that it is the fit of, if any
};

// What a model says of the fit that made it. NaN stands for what is not known.
struct Summary {
  std::string target = {};
  double target_spread = std::numeric_limits<double>::quiet_NaN();
  double train_error = target_spread, validation_error = target_spread;
  std::string class_type = {};
  std::string fitness = {};  // the name of the hook whose errors those are, if any
  // The count of training rows, and a Bloom filter by which a fit that goes on knows them.
  double rows = 0;
  std::string row_filter = {};
  LawSummary law = {};
};

// A graph whose references name registers. Statement i writes register destinations[i].
struct RegisterCode {
  Graph graph;  // its outputs are registers too
  std::vector<std::uint32_t> destinations;
  std::size_t registers = 0;
};

// A node of the flat formula in SymPy's terms. Its arguments come before it in the list.
struct SymbolicNode {
  // "number", "exact", "column" or a function of the formulas; or a symbol for what is read of a
  // column: "is_gap", "equals", "at_least" or "table".
  std::string head;
  double value = 0;  // the number, or the column
  std::vector<std::uint32_t> arguments = {};
  std::uint32_t absorbed = 0;  // bit k: argument k is a like sum or product, and merges into this
  std::size_t depth = 0;
  double parameter = 0;  // of such a symbol: the code, or the table
};

// The list, and the place in it of each output's root.
struct SymbolicForm {
  std::vector<SymbolicNode> nodes;
  std::vector<std::uint32_t> roots;
};

// What a caller may want to be told of new rows.
struct Survey {
  // Of each row that lies half a training range beyond that range: its furthest cell, and how many
  // widths of the range that lies from the middle.
  struct FarCell {
    std::size_t column;
    double widths;
  };
  std::map<std::size_t, FarCell> far_rows;
  bool has_gaps = false;
};

struct SEMGP_API Inspect {
  static const ModelData& data(const Model& model) { return *model.data_; }
  static const Encoder& encoder(const Model& model);
  static const Summary& summary(const Model& model);
  static const RegisterCode& code(const Model& model);
  static SymbolicForm symbolic_form(const Model& model);
  // These two are to run and export, but not to save. The first has no link, and its features are
  // the columns as they are, and then its tables' entries.
  static Model lowered(const Model& model);
  static Model gradient(const Model& model);
  // Before the link: those of each row in turn.
  static std::vector<double> scores(const Model& model, const MatrixView& rows,
                                    std::size_t threads);
  // At most so many of the rows, at random but with their rare values, row by row; and their
  // weights.
  static std::pair<std::vector<double>, std::vector<double>> sample(const Model& model,
                                                                    const MatrixView& rows,
                                                                    std::size_t most);
  static Survey survey(const Model& model, const MatrixView& rows);
};

// How a saved run read its columns, and so must go on reading them. Empty if it does not say.
SEMGP_API std::vector<Column> columns_of_saved_run(std::string_view state, const std::string& path);

// The same model, with this JSON as its settings.
SEMGP_API Model with_settings(const Model& model, std::string settings);
// The same, with these names for its columns and its target.
SEMGP_API Model with_names(const Model& model, std::vector<std::string> columns,
                           std::string target);

// Each row's fold, as boosted GSGP deals them. The data has no weights or order.
SEMGP_API std::vector<double> deal_folds(const Data& data, std::size_t count, std::uint64_t seed);

}  // namespace semgp::detail
