// A model's gradient is another model, with an output for each column. So it runs on batches and
// on one row, and exports, as any other does.
#include "models/model_data.hpp"
#include "support/text.hpp"
#include "trees/derivatives.hpp"

namespace semgp {

using namespace detail;

namespace {

class GradientBuilder {
 public:
  explicit GradientBuilder(const ModelData& model) : graph_(model.expression->graph()) {
    made.method = model.method;
    made.encoder = model.encoder;
    const std::vector<std::size_t> scores = outputs_of(graph_);
    zero_ = put({constant(0)});
    std::vector<Program> rows;
    for (std::size_t score : scores) {
      if (model.link == Link::exp || model.link == Link::logistic)
        score = put({reference(score), {model.link == Link::exp ? Op::exp : Op::logistic}}).index;
      rows.push_back(by_column(score));
    }
    if (model.link == Link::softmax) through_softmax(scores, rows);
    graph_.outputs.clear();
    for (const Program& row : rows) {
      for (const Token& slope : row) graph_.outputs.push_back(slope.index);
    }
    made.expression = std::make_shared<Expression>(pruned(graph_));
  }

  ModelData made;

 private:
  Token put(const Program& program) {
    append(graph_.tokens, program);
    return end_statement(graph_);
  }

  // One more feature, unscaled.
  Token raw(Feature feature) {
    Encoder& encoder = made.encoder;
    encoder.features.push_back(feature);
    if (encoder.scales()) encoder.scaling.centre.push_back(0), encoder.scaling.factor.push_back(1);
    return input(encoder.features.size() - 1);
  }

  // The slope by a feature, as a share of the slope by its column.
  Program through_encoder(Token slope, std::size_t j) {
    const Feature f = made.encoder.feature(j);
    Program share{slope};
    const auto times = [&](const Program& factor) {
      append(share, factor), share.push_back({Op::multiply});
    };
    if (made.encoder.scales()) times({constant(made.encoder.scaling.factor[j])});
    if (f.form != Feature::value) {
      const bool sine = f.form == Feature::sine;
      times({raw({f.column, sine ? Feature::cosine : Feature::sine, f.parameter})});
      times({constant(sine ? f.parameter : -f.parameter)});
    }
    if (f.clips()) {  // (sign(x - low) + sign(high - x)) / 2
      const Token x = raw({f.column});
      times({x,
             constant(f.low),
             {Op::subtract},
             {Op::sign},
             constant(f.high),
             x,
             {Op::subtract},
             {Op::sign},
             {Op::add},
             constant(0.5),
             {Op::multiply}});
    }
    if (made.encoder.column(f.column).had_gaps)
      times({constant(1), raw({f.column, Feature::gap}), {Op::subtract}});
    return share;
  }

  Program by_column(std::size_t score) {
    Program slopes(made.encoder.width, zero_);
    for (const auto& [j, slope] : append_derivatives(graph_, score)) {
      const Feature f = made.encoder.feature(j);
      if (f.form == Feature::gap || f.form == Feature::level) continue;
      Program share = through_encoder(slope, j);
      append(share, {slopes[f.column], {Op::add}});
      slopes[f.column] = put(share);
    }
    return slopes;
  }

  // dp[k] = p[k] (ds[k] - sum of p[c] ds[c]), where 1 / p[k] is the sum of exp(s[c] - s[k]).
  void through_softmax(const std::vector<std::size_t>& scores, std::vector<Program>& rows) {
    Program chances;
    for (const std::size_t own : scores) {
      Program sum{constant(0)};
      for (const std::size_t other : scores)
        append(sum, {reference(other), reference(own), {Op::subtract}, {Op::exp}, {Op::add}});
      sum.push_back({Op::inverse});
      chances.push_back(put(sum));
    }
    for (std::size_t j = 0; j < made.encoder.width; ++j) {
      Program sum{constant(0)};
      for (std::size_t c = 0; c < rows.size(); ++c)
        append(sum, {chances[c], rows[c][j], {Op::multiply}, {Op::add}});
      const Token mean = put(sum);
      for (std::size_t k = 0; k < rows.size(); ++k)
        rows[k][j] = put({rows[k][j], mean, {Op::subtract}, chances[k], {Op::multiply}});
    }
  }

  Graph graph_;
  Token zero_;
};

}  // namespace

Model Inspect::gradient(const Model& model) {
  const ModelData& source = data(model);
  require(!source.neighbours, "a ", source.method,
          " model predicts from training rows, and has no gradient");
  std::call_once(source.gradient->once, [&] {
    source.gradient->model = std::make_shared<const ModelData>(GradientBuilder(source).made);
  });
  return Model(source.gradient->model);
}

std::size_t Model::gradient_size() const { return feature_count() * data_->outputs(); }

void Model::predict_gradient(const MatrixView& rows, double* out, std::size_t threads) const {
  check_rows(*data_, rows);
  score_rows(Inspect::data(Inspect::gradient(*this)), rows, threads, out);
}

std::vector<double> Model::predict_gradient(const MatrixView& rows, std::size_t threads) const {
  std::vector<double> out(rows.rows * gradient_size());
  predict_gradient(rows, out.data(), threads);
  return out;
}

}  // namespace semgp
