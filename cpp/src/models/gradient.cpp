// A model's gradient is another model, with an output for each column. So it runs on batches and
// on one row, and exports, as any other does.
#include "models/lowering.hpp"
#include "support/float_environment.hpp"
#include "support/text.hpp"
#include "trees/derivatives.hpp"

namespace semgp {

using namespace detail;

namespace {

// By the chain rule, through the scores: the expression is walked once for each score, and only the
// short link once for each class. Two classes have one score, and the second's slopes are given.
Graph slopes_of(Lowered lowered, std::size_t width) {
  Graph& graph = lowered.graph;
  std::map<std::size_t, std::map<std::size_t, Token>> of_score;
  for (const std::size_t score : lowered.scores)
    of_score[score] = append_derivatives(graph, score).by_input;
  std::vector<std::size_t> slopes;
  for (std::size_t k = graph.outputs.size() - lowered.scores.size(); k < graph.outputs.size();
       ++k) {
    std::vector<Program> sums(width, {constant(0)});
    const Derivatives link = append_derivatives(graph, graph.outputs[k], lowered.link_start);
    for (const auto& [score, by_score] : link.by_statement) {
      for (const auto& [j, by_column] : of_score[score]) {
        if (j < width) append(sums[j], {by_score, by_column, {Op::multiply}, {Op::add}});
      }
    }
    for (const Program& sum : sums) slopes.push_back(add_statement(graph, sum).index);
  }
  graph.outputs = slopes;
  return graph;
}

// Its features are the model's own, which the fast paths compute, and then the raw ones.
ModelData gradient_of(const ModelData& model) {
  Lowered lowered(model);
  const std::vector<std::size_t> features = lowered.features;
  Graph graph = slopes_of(std::move(lowered), model.encoder.width);
  ModelData made;
  made.method = model.method;
  Encoder& encoder = made.encoder = model.encoder;
  const std::size_t own = encoder.feature_count();
  while (encoder.features.size() < own)
    encoder.features.push_back({static_cast<std::uint32_t>(encoder.features.size())});
  for (const Feature& raw : raw_encoder(model.encoder).features) encoder.features.push_back(raw);
  if (encoder.scales()) {
    encoder.scaling.centre.resize(encoder.features.size(), 0);
    encoder.scaling.factor.resize(encoder.features.size(), 1);
  }
  for (Token& token : graph.tokens) {
    if (token.op == Op::input) token = input(own + token.index);
    if (token.op == Op::reference && token.index < features.size())
      token = input(features[token.index]);
  }
  made.expression = std::make_shared<Expression>(pruned(graph));
  return made;
}

}  // namespace

Model Inspect::gradient(const Model& model) {
  const ModelData& source = data(model);
  require(!source.neighbours, "a ", source.method,
          " model predicts from training rows, and has no gradient");
  std::call_once(source.gradient->once, [&] {
    source.gradient->model = std::make_shared<const ModelData>(gradient_of(source));
  });
  return Model(source.gradient->model);
}

std::size_t Model::gradient_size() const { return feature_count() * data_->outputs(); }

void Model::predict_gradient(const MatrixView& rows, double* out, std::size_t threads) const {
  const DefaultFloatEnvironment environment;
  const CheckedRows checked(*data_, rows);
  score_rows(Inspect::data(Inspect::gradient(*this)), checked.cells, threads, out);
}

std::vector<double> Model::predict_gradient(const MatrixView& rows, std::size_t threads) const {
  std::vector<double> out(rows.rows * gradient_size());
  predict_gradient(rows, out.data(), threads);
  return out;
}

}  // namespace semgp
