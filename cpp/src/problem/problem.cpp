#include "problem/problem.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "models/link.hpp"
#include "support/text.hpp"

namespace semgp::detail {

Problem::Problem(const Data& source, const ProblemSettings& settings, const Reducer& sums)
    : TrainingData(source, settings.missing, sums),
      precision(settings.precision == Precision::float32 ? kernels().singles : kernels().doubles),
      objective(make_objective(settings.loss, settings.quantile, *this)),
      fitness(settings.fitness) {
  encoder = choose_features(*this, settings.scale == Scale::clipped, notices);
  encoder.fills_gaps = settings.missing == Missing::fill;
  view_rows();
  encoder.scaling = fit_scaling(*this, train.matrix, encoder, settings.scale);
  if (settings.precision == Precision::float32) check_single_precision();
  for (std::size_t j = 0; j < encoder.width; ++j) {
    bool new_gaps = false;
    for (std::size_t i = 0; i < eval.count; ++i) new_gaps |= std::isnan(data.eval_inputs(i, j));
    if (new_gaps && !encoder.column(j).had_gaps)
      notices.push_back(text("column ", column_name(j), " has gaps in the eval rows alone"));
  }
}

void Problem::view_rows() {
  train = {recoded(*this, data.inputs, encoder, train_cells_), &encoder, rows,
           kept.empty() ? nullptr : kept.data()};
  eval = {recoded(*this, data.eval_inputs, encoder, eval_cells_), &encoder, data.eval_inputs.rows};
}

void Problem::use_encoder(Encoder saved) {
  bool alike = saved.width == encoder.width && saved.scales() == scaled();
  for (std::size_t j = 0; alike && j < encoder.width; ++j) {
    alike = saved.column(j).kind == encoder.column(j).kind &&
            saved.column(j).had_gaps == encoder.column(j).had_gaps;
  }
  require(alike, "cannot resume: the columns differ from the saved run's");
  saved.names = std::move(encoder.names);
  saved.gap_codes = std::move(encoder.gap_codes);
  for (std::size_t j = 0; j < saved.columns.size(); ++j)
    saved.columns[j].reading = encoder.column(j).reading;
  encoder = std::move(saved);
  view_rows();
}

// Squares must stay finite and normal, and about three digits of the variation must survive.
void Problem::check_single_precision() const {
  const auto check = [](const std::string& name, double low, double high, const char* remedy) {
    const double size = std::max(std::abs(low), std::abs(high));
    require(size <= 1e15 && (low == high || high - low >= std::max(1e-15, 1e-4 * size)),
            "single precision cannot hold ", name, ", which runs from ", low, " to ", low, " + ",
            high - low, ": ", remedy, ", or use double precision");
  };
  const auto [least, most] = std::minmax_element(target.data(), target.data() + rows);
  const auto [lowest, highest] = reducer.range(*least, *most);
  check("y", lowest, highest, "centre and rescale it");
  for (std::size_t j = 0; j < features(); ++j) {
    const Feature feature = encoder.feature(j);
    if (feature.form != Feature::value) continue;
    const auto seen = [&](double x) { return (x - encoder.centre(j)) * encoder.factor(j); };
    const ColumnEncoding& range = encoder.column(feature.column);
    check("column " + column_name(feature.column), seen(range.low), seen(range.high),
          scaled() ? "correct its wild cells" : "set scale");
  }
}

double Problem::error_from(double loss, double weight) const {
  return std::isfinite(loss) ? objective->error(loss / weight)
                             : std::numeric_limits<double>::infinity();
}

std::vector<double> Problem::fitness_of(const SharedMatrix& semantics, bool of_eval_rows) const {
  const std::size_t n = semantics.view.columns;
  const double* shares = of_eval_rows ? eval_weights() : weights();
  std::vector<double> errors = fitness(semantics, {(of_eval_rows ? eval_target : target).data(), n},
                                       {shares, shares ? n : 0});
  require(errors.size() == semantics.view.rows, "fitness gave ", errors.size(), " errors for ",
          semantics.view.rows, " individuals");
  for (double& error : errors) error = std::isfinite(error) ? error : HUGE_VAL;
  return errors;
}

double Problem::fitness_of_one(const double* values, bool of_eval_rows) const {
  const auto copy =
      std::make_shared<std::vector<double>>(values, values + (of_eval_rows ? eval.count : rows));
  return fitness_of({MatrixView::row_major(copy->data(), 1, copy->size()), copy}, of_eval_rows)[0];
}

double Problem::plain_error(Scores scores, bool of_eval_rows) const {
  const double* wanted = (of_eval_rows ? eval_target : target).data();
  const std::size_t count = of_eval_rows ? eval.count : rows;
  const double total = of_eval_rows ? all_eval_rows : all_rows;
  if (objective->classes() > 0)
    return error_from(reducer.sum(objective->loss(scores, wanted, nullptr, count)), total);
  const Link link = objective->link();
  double squares = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double residual = prediction_of(link, scores[0] + i, 1) - wanted[i];
    squares += residual * residual;
  }
  const double mean_square = reducer.sum(squares) / total;
  return std::isfinite(mean_square) ? std::sqrt(mean_square) : HUGE_VAL;
}

double Problem::train_error(Scores scores) const {
  return fitness ? fitness_of_one(scores[0], false) : objective_error(scores);
}

double Problem::objective_error(Scores scores) const {
  return error_from(reducer.sum(objective->loss(scores, target.data(), weights(), rows)), all_rows);
}

double Problem::eval_error(Scores scores) const {
  if (in_study) return plain_error(scores, true);
  if (fitness) return fitness_of_one(scores[0], true);
  return error_from(
      reducer.sum(objective->loss(scores, eval_target.data(), eval_weights(), eval.count)),
      all_eval_rows);
}

ModelData Problem::model_frame() const {
  ModelData model;
  model.encoder = encoder;
  model.link = objective->link();
  model.classes = data.classes;
  while (model.classes.size() < objective->classes())
    model.classes.push_back(text(model.classes.size()));
  model.summary.target = data.target_name;
  model.summary.class_type = data.class_type;
  model.summary.target_spread = model.classes.empty() ? spread : 1;
  return model;
}

ModelData Problem::neighbour_model(const double* values, std::size_t k) const {
  check_neighbour_count(k, rows);
  std::vector<double> cells, cell_weights;
  cells.reserve(rows * encoder.width);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t j = 0; j < encoder.width; ++j) cells.push_back(train.cell(row, j));
  }
  if (weighted) cell_weights.assign(weights(), weights() + rows);
  ModelData model = model_frame();
  model.neighbours =
      std::make_shared<NeighbourTable>(std::move(cells), std::vector<double>(values, values + rows),
                                       std::move(cell_weights), encoder);
  model.k = k;
  return model;
}

}  // namespace semgp::detail
