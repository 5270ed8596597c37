#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "semgp/data.hpp"
#include "semgp/detail/token.hpp"
#include "semgp/error.hpp"

namespace semgp {

namespace detail {
struct Inspect;
struct ModelData;
}  // namespace detail

struct Compressed;

/// A fitted model. It is immutable and cheap to copy, and owns all that it needs.
/// Every method may be called from many threads at once, and inside an OpenMP region.
class SEMGP_API Model {
 public:
  Model() = default;  ///< empty until it is assigned to: its methods throw
  explicit operator bool() const { return data_.shared != nullptr; }

  static Model load(const std::string& path);
  static Model from_bytes(std::string_view bytes);
  void save(const std::string& path) const;  ///< atomically
  std::string to_bytes() const;

  /// A row has a number for each column: text as its `level_code`, a date as days since 1970, and
  /// a gap as NaN, which is refused in a column that had none. A classifier gives a class's index.
  ///
  /// One row, whose values lie `stride` doubles apart. It runs on the calling thread.
  double predict_row(const double* row, std::ptrdiff_t stride = 1) const;
  double predict_row(VectorView row) const {
    return predict(MatrixView::row_major(row.data, 1, row.size), 1)[0];
  }
  /// Writes a value for each row to `out`. `threads` 0 means all that are allowed.
  void predict(const MatrixView& rows, double* out, std::size_t threads = 0) const;
  std::vector<double> predict(const MatrixView& rows, std::size_t threads = 0) const;
  /// A classifier's probabilities: those of each row in turn.
  std::vector<double> predict_proba(const MatrixView& rows, std::size_t threads = 0) const;

  /// The slope of the prediction by each column, in the user's units: those of each row in turn.
  /// It is 0 for text and at a gap. Of two classes it is that of the second's probability, and of
  /// more, those of each class's in turn.
  void predict_gradient(const MatrixView& rows, double* out, std::size_t threads = 0) const;
  std::vector<double> predict_gradient(const MatrixView& rows, std::size_t threads = 0) const;
  std::size_t gradient_size() const;  ///< the numbers for one row

  const std::string& method() const;    ///< as `default_settings` names it
  const std::string& settings() const;  ///< those of the fit, as a JSON object
  std::size_t feature_count() const;
  const std::vector<std::string>& feature_names() const;  ///< empty if the fit had none
  std::vector<std::size_t> used_features() const;
  const std::vector<std::string>& classes() const;  ///< empty unless it is a classifier

  Column column(std::size_t column) const;
  /// The level's place in the fit's list, unless the fit warned. ASCII spaces are trimmed and
  /// folded. Unknown levels share one code, and a name that stands for a gap, such as "" or "NA",
  /// is NaN.
  double level_code(std::size_t column, std::string_view name) const;
  /// The same, but it throws for an unknown level.
  double strict_level_code(std::size_t column, std::string_view name) const;
  /// Whether each row has a value beyond its column's training range, an unknown level or a new
  /// gap.
  std::vector<bool> outside(const MatrixView& rows) const;
  /// The lowest and the highest training value. NaN for text, or if the model holds none.
  std::pair<double, double> training_range(std::size_t column) const;
  /// How much each column moves the predictions when it alone is drawn again. They add up to 1,
  /// or are all 0.
  std::vector<double> importances(std::size_t threads = 0) const;

  /// A sum of at most `max_terms` of this model's terms that predicts much as it does, on rows
  /// like these, of which there must be 20. For GSGP and boosted GSGP. In single precision the
  /// terms are evaluated as floats, which is quicker. If none is given, the copy has this model's.
  Compressed compress(const MatrixView& rows, std::size_t max_terms,
                      std::optional<Precision> precision = {}, std::size_t threads = 0) const;
  Precision precision() const;

  /// The nodes of the expression as it is stored, with shared parts counted once.
  std::size_t node_count() const;
  /// The nodes of the flat formula in SymPy's terms. The count stops at 10^18.
  std::uint64_t formula_size() const;
  /// That formula, with ** for a power. It throws for one of more than 10,000 nodes.
  std::string formula() const;

  /// k, or 0 for a model that is an expression alone.
  std::size_t neighbor_count() const;
  /// The same neighbour model with another k.
  Model with_neighbors(std::size_t k) const;
  /// The rows that a neighbour model keeps. The view lives as long as the model.
  MatrixView training_rows() const;

  /// For the engine and its bindings.
  explicit Model(std::shared_ptr<const detail::ModelData> data);
  const detail::Graph& graph() const;
  const detail::Scaling& scaling() const;

 private:
  friend struct detail::Inspect;
  struct Checked {
    const detail::ModelData* operator->() const {
      return shared ? shared.get() : throw Error("the model is empty: fit or load one first");
    }
    const detail::ModelData& operator*() const { return *operator->(); }
    std::shared_ptr<const detail::ModelData> shared;
  } data_;
};

/// Whether the law search found this model to be exact, to the precision of its data.
SEMGP_API bool is_exact(const Model& model);

struct Compressed {
  Model model;
  std::size_t terms;
  /// The root mean square of its difference from the original, on rows that it did not learn
  /// from: in predictions, or in a classifier's probabilities.
  double distance;
};

}  // namespace semgp
