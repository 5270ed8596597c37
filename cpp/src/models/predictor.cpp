#include "semgp/predictor.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "models/link.hpp"
#include "models/model_data.hpp"
#include "support/text.hpp"

namespace semgp {

using namespace detail;

struct Predictor::State {
  explicit State(const Model& source)
      : model(source),
        data(Inspect::data(model)),
        plan(data.expression->row_plan()),
        memory(plan.make_memory()),
        scores(data.outputs()) {}

  // Returns whether the row is one that the model takes.
  bool score(const double* row, std::ptrdiff_t stride) noexcept {
    const Rows rows{{row, 1, data.encoder.width, 0, stride}, &data.encoder, 1};
    for (std::size_t j = 0; j < data.encoder.width; ++j) {
      if (fault_of(data.encoder.column(j), rows.cell(0, j))) return false;
    }
    plan.run(rows, 0, memory.data(), scores.data());
    return true;
  }

  Model model;
  const ModelData& data;
  const RowPlan& plan;
  Buffer memory;
  std::vector<double> scores;
  std::unique_ptr<State> gradient;
};

Predictor::Predictor(const Model& model, bool with_gradient) {
  require(model.neighbor_count() == 0, "a ", model.method(),
          " model searches its training rows, which allocates: use Model::predict_row");
  state_ = std::make_unique<State>(model);
  if (with_gradient) state_->gradient = std::make_unique<State>(Inspect::gradient(model));
}
Predictor::Predictor(const Predictor& other)
    : Predictor(other.state_->model, other.state_->gradient != nullptr) {}
Predictor::~Predictor() = default;

double Predictor::predict_row(const double* row, std::ptrdiff_t stride) noexcept {
  if (!state_->score(row, stride)) return std::numeric_limits<double>::quiet_NaN();
  return prediction_of(state_->data.link, state_->scores.data(), state_->scores.size());
}

void Predictor::predict_gradient_row(const double* row, double* out,
                                     std::ptrdiff_t stride) noexcept {
  State* gradient = state_->gradient.get();
  if (gradient && gradient->score(row, stride)) {
    std::copy(gradient->scores.begin(), gradient->scores.end(), out);
  } else {
    std::fill_n(out, state_->model.gradient_size(), std::numeric_limits<double>::quiet_NaN());
  }
}

void Predictor::predict_proba_row(const double* row, double* out, std::ptrdiff_t stride) noexcept {
  const std::size_t classes = state_->data.classes.size();
  if (classes > 0 && state_->score(row, stride)) {
    probabilities_of(state_->data.link, state_->scores.data(), state_->scores.size(), 1, out);
  } else {
    std::fill_n(out, classes, std::numeric_limits<double>::quiet_NaN());
  }
}

}  // namespace semgp
