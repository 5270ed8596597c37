#include "models/graph_file.hpp"

#include <limits>

#include "trees/formula.hpp"
#include "trees/graph.hpp"

namespace semgp::detail {
namespace {

bool has_index(Op op) { return op == Op::input || op == Op::reference; }
bool has_value(Op op) { return op == Op::constant || has_own_number(op); }

}  // namespace

void write_graph(Writer& writer, const Graph& graph) {
  writer.integer(graph.ends.size());
  for (std::size_t i = 0; i < graph.ends.size(); ++i) {
    const Statement tokens = statement(graph, i);
    writer.integer(static_cast<std::size_t>(tokens.last - tokens.first));
    for (const Token& token : tokens) {
      writer.integer(static_cast<std::uint64_t>(token.op));
      if (has_index(token.op)) writer.integer(token.index);
      if (has_value(token.op)) writer.number(token.value);
    }
  }
}

Graph read_graph(Reader& reader, std::size_t features) {
  Graph graph;
  for (std::size_t left = reader.count(); left > 0; --left) {
    const std::size_t size = reader.index(kMaxProgramTokens + 1);
    for (std::size_t i = 0; i < size; ++i) {
      Token token{static_cast<Op>(reader.index(code_of(Op::fill)))};
      if (has_index(token.op)) {
        token.index =
            static_cast<std::uint32_t>(reader.index(std::numeric_limits<std::uint32_t>::max()));
      }
      if (has_value(token.op)) token.value = reader.number();
      graph.tokens.push_back(token);
    }
    const Token* end = graph.tokens.data() + graph.tokens.size();
    const char* fault = defect(end - size, end, features, graph.ends.size());
    reader.expect(!fault, fault);
    end_statement(graph);
  }
  return graph;
}

void write_program(Writer& writer, const Program& program) {
  write_graph(writer, graph_of(program));
}

Program read_program(Reader& reader, std::size_t features) {
  Graph graph = read_graph(reader, features);
  reader.expect(graph.ends.size() == 1, "a formula has several statements");
  return std::move(graph.tokens);
}

}  // namespace semgp::detail
