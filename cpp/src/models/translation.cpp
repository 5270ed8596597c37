#include "models/translation.hpp"

#include <map>

#include "support/text.hpp"

namespace semgp::detail {
namespace {

std::size_t counterpart(const Encoder& from, std::size_t j, const Encoder& to) {
  const Feature wanted = from.feature(j);
  const ColumnEncoding &theirs = from.column(wanted.column), &ours = to.column(wanted.column);
  const bool alike = theirs.levels == ours.levels &&
                     (!ours.had_gaps || (theirs.had_gaps && theirs.fill == ours.fill));
  for (std::size_t k = 0; alike && k < to.feature_count(); ++k) {
    const Feature f = to.feature(k);
    if (f.column == wanted.column && f.form == wanted.form && f.parameter == wanted.parameter)
      return k;
  }
  fail("the model reads the levels, gaps or dates of column ", wanted.column,
       " otherwise than this fit: fit it to the same rows");
}

Program feature_in(const Encoder& from, std::size_t j, const Encoder& to) {
  const std::size_t k = counterpart(from, j, to);
  const Feature f = from.feature(j);
  const double centre = to.centre(k), factor = to.factor(k);
  if (!f.clips() && from.centre(j) == centre && from.factor(j) == factor) return {input(k)};
  Program x{
      input(k), constant(factor ? 1 / factor : 0), {Op::multiply}, constant(centre), {Op::add}};
  if (f.clips()) {  // (|x - low| - |x - high| + low + high) / 2
    const Program raw = x;
    append(x, {constant(f.low), {Op::subtract}, {Op::abs}});
    append(x, raw);
    append(x, {constant(f.high), {Op::subtract}, {Op::abs}, {Op::subtract}});
    append(x, {constant(f.low + f.high), {Op::add}, constant(0.5), {Op::multiply}});
  }
  append(x, {constant(from.centre(j)), {Op::subtract}, constant(from.factor(j)), {Op::multiply}});
  return x;
}

}  // namespace

Graph translated(const ModelData& model, const Encoder& encoder) {
  require(!model.neighbours && model.classes.empty(),
          "a model in a recipe must be a regression formula, with no neighbours or classes");
  const auto& names = model.encoder.names;
  require(model.encoder.width == encoder.width &&
              (names.empty() || encoder.names.empty() || names == encoder.names),
          "the model was fitted to other columns");
  const Graph& source = model.expression->graph();
  Graph graph;
  std::map<std::size_t, Token> features;
  for (const Token& token : source.tokens) {
    if (token.op != Op::input || features.count(token.index)) continue;
    const Program x = feature_in(model.encoder, token.index, encoder);
    if (x.size() > 1) append(graph.tokens, x);
    features[token.index] = x.size() > 1 ? end_statement(graph) : x[0];
  }
  const std::size_t shift = graph.ends.size();
  for (std::size_t i = 0; i < source.ends.size(); ++i) {
    for (const Token& token : statement(source, i)) {
      graph.tokens.push_back(token.op == Op::input       ? features[token.index]
                             : token.op == Op::reference ? reference(token.index + shift)
                                                         : token);
    }
    end_statement(graph);
  }
  graph.tokens.push_back(reference(outputs_of(source)[0] + shift));
  if (model.link == Link::exp) graph.tokens.push_back({Op::exp});
  end_statement(graph);
  return graph;
}

}  // namespace semgp::detail
