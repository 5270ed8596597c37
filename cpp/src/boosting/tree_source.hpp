#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/bytes.hpp"
#include "support/random.hpp"
#include "trees/program.hpp"

namespace semgp::detail {

// A tree of two levels at most: an input, or the sum, difference or product of two.
struct SmallTree {
  Op op;
  std::uint32_t left, right;
};

// Where one individual's candidate trees come from, and what it has learnt about that.
class TreeSource {
 public:
  explicit TreeSource(std::size_t features) : features_(features) {}

  SmallTree draw(Random& random) const;
  // Half of all candidates come from the trees of recent terms.
  void remember(const SmallTree& tree) { favourites_.push_back(tree); }
  // Most new inputs will be drawn in proportion to the cube of these.
  void favour_inputs(std::vector<double> scores);

  void save(Writer& writer) const;
  void load(Reader& reader);

 private:
  SmallTree draw_known_or_input(Random& random) const;

  std::size_t features_;
  std::vector<SmallTree> favourites_;
  std::vector<double> odds_;  // cumulative, or empty
};

}  // namespace semgp::detail
