#include "models/graph_file.hpp"

#include <limits>

#include "models/expression.hpp"

namespace semgp::detail {
namespace {

bool has_index(Op op) { return op == Op::input || op == Op::reference; }
bool has_value(Op op) { return op == Op::constant || op == Op::nudge; }

}  // namespace

void write_graph(Writer& writer, const Graph& graph) {
  writer.integer(graph.ends.size());
  for (std::size_t step = 0; step < graph.ends.size(); ++step) {
    writer.integer(graph.ends[step] - step_start(graph, step));
    for (std::size_t i = step_start(graph, step); i < graph.ends[step]; ++i) {
      const Token& token = graph.tokens[i];
      writer.integer(static_cast<std::uint64_t>(token.op));
      if (has_index(token.op)) writer.integer(token.index);
      if (has_value(token.op)) writer.number(token.value);
    }
  }
}

Graph read_graph(Reader& reader, std::size_t features) {
  Graph graph;
  const std::size_t steps = reader.count();
  for (std::size_t step = 0; step < steps; ++step) {
    const std::size_t size = reader.index(kMaxProgramTokens + 1);
    for (std::size_t i = 0; i < size; ++i) {
      Token token{static_cast<Op>(reader.index(static_cast<std::size_t>(Op::noise)))};
      if (has_index(token.op)) {
        token.index =
            static_cast<std::uint32_t>(reader.index(std::numeric_limits<std::uint32_t>::max()));
      }
      if (has_value(token.op)) token.value = reader.number();
      graph.tokens.push_back(token);
    }
    const Token* end = graph.tokens.data() + graph.tokens.size();
    const char* fault = defect(end - size, end, features, step);
    reader.expect(!fault, fault);
    graph.ends.push_back(graph.tokens.size());
  }
  return graph;
}

void write_program(Writer& writer, const Program& program) {
  write_graph(writer, single_step(program));
}

Program read_program(Reader& reader, std::size_t features) {
  Graph graph = read_graph(reader, features);
  reader.expect(graph.ends.size() == 1, "a formula has several steps");
  return std::move(graph.tokens);
}

}  // namespace semgp::detail
