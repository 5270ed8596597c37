#include "evolution/lineage.hpp"

#include <algorithm>
#include <utility>

#include "trees/graph.hpp"

namespace semgp::detail {

namespace {

// Only for a node that nothing else holds, so that nobody sees it change.
Lineage& exclusive(const LineagePtr& node) { return const_cast<Lineage&>(*node); }

LineagePtr filled(LineagePtr empty, const Program& recipe, const LineagePtr* sources) {
  Lineage& node = exclusive(empty);
  node.program = recipe;
  node.height = 0;
  node.size = static_cast<double>(recipe.size());
  for (Token& token : node.program) {
    if (token.op != Op::reference) continue;
    const LineagePtr& parent = sources[token.index];
    token.index = static_cast<std::uint32_t>(node.parents.size());
    node.height = std::max(node.height, parent->height + 1);
    node.size = std::min(node.size + parent->size - 1, 1e300);
    if (node.parents.empty()) node.parents.reserve(3);
    node.parents.push_back(parent);
  }
  return empty;
}

}  // namespace

LineagePtr Lineage::make(const Program& recipe, const LineagePtr* sources) {
  return filled(std::make_shared<Lineage>(), recipe, sources);
}

// Adopts the parents of each ancestor that dies with this node, so a long chain needs no stack.
Lineage::~Lineage() {
  while (!parents.empty()) {
    const LineagePtr parent = std::move(parents.back());
    parents.pop_back();
    if (parent.use_count() > 1) continue;
    for (LineagePtr& older : exclusive(parent).parents) parents.push_back(std::move(older));
    exclusive(parent).parents.clear();
  }
}

// Dead nodes are cold. Taking the oldest leaves time to fetch what the next few point to.
LineagePtr LineageRecycler::make(const Program& recipe, const LineagePtr* sources) {
  constexpr std::size_t kAhead = 2;
  if (dead_.size() <= 3 * kAhead) return Lineage::make(recipe, sources);
  __builtin_prefetch(dead_[3 * kAhead].get());
  __builtin_prefetch(dead_[2 * kAhead]->parents.data());
  __builtin_prefetch(dead_[2 * kAhead]->program.data());
  for (const LineagePtr& parent : dead_[kAhead]->parents) {
    __builtin_prefetch(reinterpret_cast<const char*>(parent.get()) - 8);  // its use count
  }
  LineagePtr node = std::move(dead_.front());
  dead_.pop_front();
  // A dead node's parents are let go only now, which spreads the work evenly.
  for (LineagePtr& parent : exclusive(node).parents) release(parent);
  exclusive(node).parents.clear();
  return filled(std::move(node), recipe, sources);
}

void LineageRecycler::release(LineagePtr& node) {
  if (node.use_count() == 1) dead_.push_back(std::move(node));
  node = nullptr;
}

Graph flatten(const std::vector<LineagePtr>& roots, std::vector<std::size_t>* places) {
  std::vector<std::pair<std::size_t, const Lineage*>> nodes;
  std::size_t tokens = 0;
  const auto visit = [&](const LineagePtr& node) {
    if (std::exchange(node->mark, 1) != 0) return;
    nodes.emplace_back(node->height, node.get());
    tokens += node->program.size();
  };
  for (const LineagePtr& root : roots) visit(root);
  for (std::size_t next = 0; next < nodes.size(); ++next) {
    for (const LineagePtr& parent : nodes[next].second->parents) visit(parent);
  }
  // Generation by generation, few results are wanted at any one time.
  std::stable_sort(nodes.begin(), nodes.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });

  Graph graph;
  graph.tokens.reserve(tokens);
  for (const auto& [height, node] : nodes) {
    for (const Token& token : node->program) {
      const bool refers = token.op == Op::reference;
      graph.tokens.push_back(refers ? reference(node->parents[token.index]->mark) : token);
    }
    node->mark = end_statement(graph).index;
  }
  if (places) {
    for (const LineagePtr& root : roots) places->push_back(root->mark);
  }
  for (const auto& [height, node] : nodes) node->mark = 0;
  return graph;
}

std::vector<LineagePtr> unflatten(const Graph& graph) {
  std::vector<LineagePtr> nodes;
  for (std::size_t i = 0; i < graph.ends.size(); ++i) {
    const auto [first, last] = statement(graph, i);
    nodes.push_back(Lineage::make(Program(first, last), nodes.data()));
  }
  return nodes;
}

}  // namespace semgp::detail
