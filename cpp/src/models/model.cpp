#include "semgp/model.hpp"

#include <algorithm>
#include <utility>

#include "models/formula_size.hpp"
#include "models/model_data.hpp"
#include "support/text.hpp"

namespace semgp {

using namespace detail;

void detail::check_neighbour_count(std::size_t k, std::size_t rows) {
  require(k >= 1, "n_neighbors (k) must be at least 1");
  require(k <= rows, "n_neighbors (k) is ", k, ", but there are only n_samples = ", rows,
          " training rows");
}

Model::Model(std::shared_ptr<const ModelData> data) : data_(std::move(data)) {}

void Model::predict(const MatrixView& matrix, double* out, std::size_t threads) const {
  require(matrix.columns == data_->features, "X has ", matrix.columns,
          " features, but the model expects ", data_->features);
  check_values(matrix, "X");
  const Rows rows{matrix, &data_->scaling, matrix.rows};
  const Workers workers(threads);
  if (data_->expression) {
    data_->expression->evaluate(rows, workers, out);
  } else {
    std::fill_n(out, rows.count, 0.0);
  }
  if (const NeighbourTable* table = data_->neighbours.get()) {
    const double* weights = table->weights.empty() ? nullptr : table->weights.data();
    table->index.find(rows, data_->k, workers, [&](std::size_t row, const std::uint32_t* nearest) {
      out[row] += neighbour_mean(table->values.data(), weights, nearest, data_->k);
    });
  }
}

std::vector<double> Model::predict(const MatrixView& rows, std::size_t threads) const {
  std::vector<double> out(rows.rows);
  predict(rows, out.data(), threads);
  return out;
}

double Model::predict_row(const double* row, std::ptrdiff_t stride) const {
  double out;
  predict({row, 1, data_->features, 0, stride}, &out, 1);
  return out;
}

const std::string& Model::method() const { return data_->method; }
const std::string& Model::settings() const { return data_->settings; }
std::size_t Model::feature_count() const { return data_->features; }
const std::vector<std::string>& Model::feature_names() const { return data_->feature_names; }
const Scaling& Model::scaling() const { return data_->scaling; }
std::size_t Model::neighbor_count() const { return data_->k; }
std::size_t Model::node_count() const { return graph().tokens.size(); }

const Graph& Model::graph() const {
  static const Graph none;
  return data_->expression ? data_->expression->graph() : none;
}

std::uint64_t Model::formula_size() const {
  return detail::formula_size(graph(), !data_->scaling.centre.empty());
}

std::vector<std::size_t> Model::used_features() const {
  std::vector<bool> read(data_->features, data_->neighbours != nullptr);
  for (const Token& token : graph().tokens) {
    if (token.op == Op::input) read[token.index] = true;
  }
  std::vector<std::size_t> used;
  const std::vector<double>& factor = data_->scaling.factor;
  for (std::size_t column = 0; column < read.size(); ++column) {
    if (read[column] && (factor.empty() || factor[column] != 0)) used.push_back(column);
  }
  return used;
}

Model Model::with_neighbors(std::size_t k) const {
  require(data_->neighbours != nullptr, "a ", data_->method, " model has no neighbours");
  check_neighbour_count(k, data_->neighbours->values.size());
  ModelData changed = *data_;
  changed.k = k;
  return make_model(std::move(changed));
}

MatrixView Model::training_rows() const {
  return data_->neighbours ? data_->neighbours->view() : MatrixView{};
}

}  // namespace semgp
