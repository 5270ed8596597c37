#include "semgp/model.hpp"

#include <algorithm>
#include <utility>

#include "models/link.hpp"
#include "models/model_data.hpp"
#include "models/symbolic.hpp"
#include "support/float_environment.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace semgp {

using namespace detail;

namespace {

const ColumnEncoding& column_of(const ModelData& model, std::size_t column) {
  require(column < model.encoder.width, "there is no input ", static_cast<std::ptrdiff_t>(column),
          " (counting from 0)");
  return model.encoder.column(column);
}

std::vector<std::size_t> used_columns(const ModelData& model) {
  const Encoder& encoder = model.encoder;
  std::vector<bool> read(encoder.feature_count(), model.neighbours != nullptr);
  if (model.expression) {
    for (const Token& token : model.expression->graph().tokens) {
      if (token.op == Op::input) read[token.index] = true;
    }
  }
  std::vector<std::size_t> used;
  for (std::size_t j = 0; j < read.size(); ++j) {
    if (read[j] && encoder.factor(j) != 0) used.push_back(encoder.feature(j).column);
  }
  std::sort(used.begin(), used.end());
  used.erase(std::unique(used.begin(), used.end()), used.end());
  return used;
}

}  // namespace

Model detail::make_model(ModelData data) {
  data.used_columns = used_columns(data);
  data.gradient = std::make_shared<ModelData::Gradient>();
  if (data.neighbours) data.importances = std::make_shared<Importances>(std::vector<double>());
  return Model(std::make_shared<const ModelData>(std::move(data)));
}

Model detail::make_fitted_model(ModelData data, std::shared_ptr<const RowSample> sample) {
  const std::vector<std::size_t> used = used_columns(data);
  Encoder& encoder = data.encoder;
  for (std::size_t j = 0; j < encoder.columns.size() && !data.neighbours; ++j) {
    ColumnEncoding& column = encoder.columns[j];
    if (column.kind != ColumnKind::text || std::binary_search(used.begin(), used.end(), j))
      continue;
    column.set_levels({});
    column.had_gaps = true;  // nothing reads it, so anything will do
  }
  for (Feature& f : encoder.features) {
    if (!encoder.column(f.column).is_left_out()) continue;
    if (f.form == Feature::table) encoder.tables[static_cast<std::size_t>(f.parameter)] = {0};
    if (f.form != Feature::table) f.parameter = 0;
  }
  data.importances = std::make_shared<Importances>(std::move(sample));
  return make_model(std::move(data));
}

std::uint32_t detail::digest_of(const Model& model) {
  std::uint64_t hash = 0;
  for (const Token& token : model.graph().tokens)
    hash = scramble(scramble(hash + bits_of(token.value)) + token.index * kOpCount +
                    code_of(token.op));
  for (const double centre : model.scaling().centre) hash = scramble(hash + bits_of(centre));
  return static_cast<std::uint32_t>(hash);
}

void detail::check_neighbour_count(std::size_t k, std::size_t rows) {
  require(k >= 1, "n_neighbors (k) must be at least 1");
  require(k <= rows, "n_neighbors (k) is ", k, ", but there are only n_samples = ", rows,
          " training rows");
}

void detail::score_rows(const ModelData& model, const MatrixView& matrix, std::size_t threads,
                        double* out) {
  constexpr std::size_t kFewRows = 8;  // up to which one row after another is the faster way
  const Rows rows{matrix, &model.encoder, matrix.rows};
  const Workers workers(threads);
  if (!model.expression) {
    std::fill_n(out, rows.count, 0.0);
  } else if (rows.count > kFewRows) {
    model.expression->evaluate(rows, workers, out);
  } else {
    const RowPlan& plan = model.expression->row_plan();
    Buffer memory = plan.make_memory();
    for (std::size_t i = 0; i < rows.count; ++i)
      plan.run(rows, i, memory.data(), out + i * model.outputs());
  }
  if (const NeighbourTable* table = model.neighbours.get()) {
    const double* weights = table->weights.empty() ? nullptr : table->weights.data();
    table->index.find(rows, model.k, workers, [&](std::size_t row, const std::uint32_t* nearest) {
      out[row] += neighbour_mean(table->values.data(), weights, nearest, model.k);
    });
  }
}

Model::Model(std::shared_ptr<const ModelData> data) : data_{std::move(data)} {}

void Model::predict(const MatrixView& given, double* out, std::size_t threads) const {
  const DefaultFloatEnvironment environment;
  const CheckedRows checked(*data_, given);
  const MatrixView& rows = checked.cells;
  if (data_->link == Link::identity) return score_rows(*data_, rows, threads, out);
  const std::size_t count = data_->outputs();
  std::vector<double> scores(rows.rows * count);
  score_rows(*data_, rows, threads, scores.data());
  for (std::size_t i = 0; i < rows.rows; ++i)
    out[i] = prediction_of(data_->link, &scores[i * count], count);
}

std::vector<double> Model::predict(const MatrixView& rows, std::size_t threads) const {
  std::vector<double> out(rows.rows);
  predict(rows, out.data(), threads);
  return out;
}

double Model::predict_row(const double* row, std::ptrdiff_t stride) const {
  double out;
  predict({row, 1, feature_count(), 0, stride}, &out, 1);
  return out;
}

std::vector<double> Model::predict_proba(const MatrixView& rows, std::size_t threads) const {
  const DefaultFloatEnvironment environment;
  require(!classes().empty(), "the model is no classifier");
  const CheckedRows checked(*data_, rows);
  const std::size_t count = data_->outputs();
  std::vector<double> scores(rows.rows * count), out(rows.rows * classes().size());
  score_rows(*data_, checked.cells, threads, scores.data());
  for (std::size_t i = 0; i < rows.rows; ++i) {
    probabilities_of(data_->link, &scores[i * count], count, 1, &out[i * classes().size()]);
  }
  return out;
}

const std::string& Model::method() const { return data_->method; }
const std::string& Model::settings() const { return data_->settings; }
std::size_t Model::feature_count() const { return data_->encoder.width; }
const std::vector<std::string>& Model::feature_names() const { return data_->encoder.names; }
const std::vector<std::string>& Model::classes() const { return data_->classes; }
const Scaling& Model::scaling() const { return data_->encoder.scaling; }
std::size_t Model::neighbor_count() const { return data_->k; }
std::size_t Model::node_count() const { return graph().tokens.size(); }
std::vector<std::size_t> Model::used_features() const { return data_->used_columns; }

Column Model::column(std::size_t j) const {
  const ColumnEncoding& found = column_of(*data_, j);
  return {found.kind, found.levels, found.reading};
}

std::pair<double, double> Model::training_range(std::size_t j) const {
  return {column_of(*data_, j).low, column_of(*data_, j).high};
}

double Model::level_code(std::size_t j, std::string_view name) const {
  const ColumnEncoding& found = column_of(*data_, j);
  require(found.kind == ColumnKind::text, "input ", j, " (counting from 0) is not text");
  const std::size_t code = found.level_code(name);
  if (code < found.levels.size()) return static_cast<double>(code);
  const std::vector<std::string>& gaps = data_->encoder.gap_codes.texts;
  const std::string text = with_spaces_folded(name);
  const bool is_gap = text.empty() || text == "NA" || std::count(gaps.begin(), gaps.end(), text);
  return is_gap ? std::numeric_limits<double>::quiet_NaN() : static_cast<double>(code);
}

double Model::strict_level_code(std::size_t j, std::string_view name) const {
  const double code = level_code(j, name);
  const ColumnEncoding& found = column_of(*data_, j);
  require(found.is_left_out() || code != static_cast<double>(found.levels.size()), "input ", j,
          " (counting from 0) has no level '", name, "'");
  return code;
}

const Graph& Model::graph() const {
  static const Graph none;
  return data_->expression ? data_->expression->graph() : none;
}

std::uint64_t Model::formula_size() const { return detail::formula_size(*data_); }

Model Model::with_neighbors(std::size_t k) const {
  require(data_->neighbours != nullptr, "a ", data_->method, " model has no neighbours");
  check_neighbour_count(k, data_->neighbours->values.size());
  ModelData changed = *data_;
  changed.k = k;
  return make_model(std::move(changed));
}

Model detail::with_settings(const Model& model, std::string settings) {
  ModelData changed = Inspect::data(model);
  changed.settings = std::move(settings);
  return make_model(std::move(changed));
}

Model detail::with_names(const Model& model, std::vector<std::string> columns, std::string target) {
  require(columns.size() == model.feature_count(), "each column needs a name");
  ModelData changed = Inspect::data(model);
  changed.encoder.names = std::move(columns);
  changed.summary.target = std::move(target);
  return make_model(std::move(changed));
}

bool is_exact(const Model& model) { return Inspect::summary(model).law.exact; }

MatrixView Model::training_rows() const {
  return data_->neighbours ? data_->neighbours->view() : MatrixView{};
}

}  // namespace semgp
