#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <vector>

#include "trees/program.hpp"

namespace semgp::detail {

struct Lineage;
using LineagePtr = std::shared_ptr<const Lineage>;

// How an individual was made. It never changes, and lives as long as a descendant does.
struct Lineage {
  // Reference k of `recipe` stands for sources[k].
  static LineagePtr make(const Program& recipe, const LineagePtr* sources);
  ~Lineage();

  Program program;  // reference k stands for parents[k]
  std::vector<LineagePtr> parents;
  std::size_t height = 0;        // of the longest chain of ancestors
  double size = 0;               // in nodes, with every parent written out
  mutable std::size_t mark = 0;  // flatten's scratch, and 0 outside it
};

// Most nodes die within a few generations. This reuses them, so that only net growth allocates.
class LineageRecycler {
 public:
  LineagePtr make(const Program& recipe, const LineagePtr* sources);
  void release(LineagePtr& node);

 private:
  std::deque<LineagePtr> dead_;
};

// The roots and their ancestors, oldest first. `places` receives the statement of each root.
Graph flatten(const std::vector<LineagePtr>& roots, std::vector<std::size_t>* places = nullptr);

// The reverse: a node for each statement.
std::vector<LineagePtr> unflatten(const Graph& graph);

}  // namespace semgp::detail
