// The mutation of boosted GSGP: a product of soft gates, times a line, fitted to the residual.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "evolution/problem.hpp"
#include "support/random.hpp"
#include "trees/program.hpp"

namespace semgp::detail {

// A tree of two levels at most: an input, or the sum, difference or product of two.
struct SmallTree {
  Op op;
  std::uint32_t left, right;
};

// The training rows in a random order and in single precision, for the search to rank terms on.
struct SearchRows {
  SearchRows(const Problem& problem, std::uint64_t seed);

  const float* column(std::size_t j) const { return columns.data() + j * padded<float>(count); }

  std::size_t count, features;
  std::vector<std::uint32_t> order;  // the problem's row at each place
  FloatBuffer columns;
};

class TermSearch {
 public:
  TermSearch(const SearchRows& rows, const BoostedSettings& settings);

  // The caller fills these, by place: the root of each row's weight (0 where the individual is
  // blind), and that times the residual, in standard deviations of the target.
  float* root_weights() { return root_weights_.data(); }
  float* residual() { return residual_.data(); }

  // Appends the term, times `unit`, to `out`, and returns the constant that goes with it.
  double find(Random& random, double unit, Program& out);

  // The trees of the terms so far. Half of all candidates come from here.
  std::vector<SmallTree> favourites;

 private:
  struct Gate {
    SmallTree tree;
    float cut, slope;
    double gain;
  };
  struct Line {
    SmallTree tree;
    float centre;
    double gain;
  };

  void open_window(Random& random);
  SmallTree draw_tree(Random& random) const;
  const float* values_of(const SmallTree& tree);
  double gain(double mass, double energy, double match) const;
  void consider(Gate candidate, const float* values, Gate& best) const;
  Gate best_gate(Random& random);
  void enter(const Gate& gate);
  Line best_line(Random& random);
  double fit_steps(const Line& line, double unit, Program& out);
  void measure_inside();

  const SearchRows& rows_;
  const BoostedSettings settings_;
  const Kernels& kernels_;
  FloatBuffer root_weights_, residual_, inside_, scratch_;
  std::size_t first_ = 0, size_ = 0;    // the window of rows in use
  std::vector<std::uint32_t> members_;  // its rows that are well inside the gates so far
  std::vector<Gate> gates_;
  GateSums whole_{}, inside_sums_{};  // for no gates, and for the gates so far
};

}  // namespace semgp::detail
