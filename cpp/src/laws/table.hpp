#pragma once

#include "laws/sheet.hpp"
#include "problem/problem.hpp"
#include "support/random.hpp"

namespace semgp::detail::laws {

using RowList = std::vector<std::uint32_t>;

// What a law calls an input: a feature, less an origin.
struct Source {
  std::uint32_t feature;
  double origin = 0;
};

// The training rows that the search sees, and the features that may matter most. After them comes
// a copy of each that lies far from 0, counted from a round number just under its range.
class Table {
 public:
  Table(const Problem& problem, std::uint64_t seed);

  struct Sample {
    Sheet sheet;
    Target target;
  };
  // Some rows but those `left_out`, which are sorted. See Target for the softening.
  Sample sample(Random& random, std::size_t count, double softening,
                const RowList& left_out = {}) const;
  // Rows, and points between them and their nearest neighbours.
  Sheet probes_between() const;
  // Points a little further out than the rows.
  Sheet probes_beyond() const;
  // The inputs for one round: those that are `used` or seem to matter, and a few more.
  std::vector<std::uint32_t> choose_inputs(Random& random, std::vector<bool> used,
                                           bool shifted) const;
  // Of the first `count` rows, the squared distance from one, in the ranges of the `used` inputs.
  Column distances_from(std::size_t row, std::size_t count, const std::vector<bool>& used) const;
  std::uint32_t original_of(std::uint32_t input) const;

  RowList rows;  // among the training rows
  std::vector<Source> sources;
  std::vector<Column> inputs;
  std::vector<std::pair<double, double>> ranges;  // over all rows
  std::size_t originals;
  Column target, root_weights;  // of the weights as the user gave them
  double typical_target;        // the median size
  double least_target;          // the least size but 0

 private:
  void add_shifted_copies();

  std::vector<double> relevance_;
};

}  // namespace semgp::detail::laws
