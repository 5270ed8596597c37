#include "trees/graph.hpp"

#include <algorithm>

namespace semgp::detail {

void append_fused(Program& out, const Token* first, const Token* last) {
  constexpr Op kChain[] = {Op::constant, Op::subtract, Op::constant,
                           Op::multiply, Op::gate,     Op::multiply};
  constexpr std::ptrdiff_t kLength = std::size(kChain);
  const auto same = [](Op op, const Token& token) { return token.op == op; };
  for (const Token* token = first; token != last; ++token) {
    if (last - token >= kLength && std::equal(kChain, kChain + kLength, token, same)) {
      append(out, {token[0], token[2], {Op::gated}});
      token += kLength - 1;
    } else {
      out.push_back(*token);
    }
  }
}

RegisterCode schedule(const Graph& graph) {
  std::vector<std::size_t> uses(graph.ends.size());
  for (const Token& token : graph.tokens) {
    if (token.op == Op::reference) ++uses[token.index];
  }
  for (const std::size_t output : outputs_of(graph)) ++uses[output];

  RegisterCode code;
  Program& tokens = code.graph.tokens;
  tokens.reserve(graph.tokens.size());
  std::vector<std::uint32_t> idle;
  for (std::size_t i = 0; i < graph.ends.size(); ++i) {
    const std::size_t start = tokens.size();
    append_fused(tokens, statement(graph, i).first, statement(graph, i).last);
    for (std::size_t at = start; at < tokens.size(); ++at) {
      if (tokens[at].op != Op::reference) continue;
      const std::size_t source =
          std::exchange(tokens[at].index, code.destinations[tokens[at].index]);
      if (--uses[source] == 0) idle.push_back(tokens[at].index);
    }
    end_statement(code.graph);
    if (idle.empty()) idle.push_back(static_cast<std::uint32_t>(code.registers++));
    code.destinations.push_back(idle.back());
    if (uses[i] > 0) idle.pop_back();
  }
  for (const std::size_t output : outputs_of(graph))
    code.graph.outputs.push_back(code.destinations[output]);
  return code;
}

void Summation::add() {
  constexpr std::size_t kRun = 32;
  if (in_run_++ > 0) graph_.tokens.push_back({Op::add});
  const std::size_t tokens = graph_.tokens.size() - (graph_.ends.empty() ? 0 : graph_.ends.back());
  if (in_run_ == kRun || tokens > kMaxProgramTokens / 10) finish();
}

Token Summation::finish() {
  if (std::exchange(in_run_, 0) > 0) {
    if (!total_.empty()) append(graph_.tokens, {total_[0], {Op::add}});
    total_.assign(1, end_statement(graph_));
  }
  return total_.empty() ? constant(0) : total_[0];
}

}  // namespace semgp::detail
