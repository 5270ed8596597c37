// The mutation of boosted GSGP: a product of soft gates, times a line, fitted to the residual.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "boosting/search_rows.hpp"
#include "boosting/tree_source.hpp"

namespace semgp::detail {

// A run of places, with one output's NewtonStep on them. It starts on a cache line.
struct Span {
  std::size_t first, size;
  const float *roots, *residuals;
};

// What a term's steps are fitted from: TermSums of no gates, of its gates, and of its line.
struct StepSums {
  struct Part {
    double with_root, squares, with_residual, with_inside;
  } whole, gates, line;
};

// One thread at a time may use it. It remembers nothing but its last term.
class TermSearch {
 public:
  TermSearch(const SearchRows& rows, const BoostedSettings& settings, std::size_t longest_span);

  void turn_to(const Span& span) { span_ = span; }
  // For each input, how much of the residual it or its magnitude explains alone.
  std::vector<double> score_inputs();

  // The gates and the line. They pass between ranks as `shape_size` numbers.
  void choose_shape(Random& random, const TreeSource& trees);
  std::size_t shape_size() const { return 5 * (1 + settings_.max_gates); }
  void write_shape(double* out) const;
  void read_shape(const double* in);
  // On the whole span, times `weight`.
  StepSums measure(double weight);
  void fit_steps(const StepSums& sums);
  // Fits the steps, appends the term to `out`, and returns the constant that goes with it.
  double write_term(const StepSums& sums, TreeSource& trees, Program& out);
  // Adds that term and its constant to the span's scores, as nearly as the next search needs.
  void add_last_term(double* scores);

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
  // The term is constant + (level + slope (line - centre)) gates.
  struct Steps {
    double constant, level, slope, centre, reach;
  };

  void open(std::size_t offset, std::size_t size);
  void list_members();
  const float* values_of(const SmallTree& tree);
  TermSums line_sums(const float* values) const;
  void measure_inside();
  double gain(double with_root, double squares, double with_residual) const;
  void consider(Gate candidate, const float* values, Gate& best) const;
  Gate best_gate(Random& random, const TreeSource& trees);
  void enter(const Gate& gate);
  Line best_line(Random& random, const TreeSource& trees);

  const SearchRows& rows_;
  const BoostedSettings settings_;
  const Kernels& kernels_;
  Span span_{};
  Span window_{};  // the part of it in use, padded
  FloatBuffer inside_, scratch_;
  std::vector<std::uint32_t> members_;  // the window's rows that are well inside the gates so far
  TermSums whole_{}, inside_sums_{};    // for no gates, and for the gates so far
  std::vector<Gate> gates_;
  Line line_{};
  Steps steps_{};
};

}  // namespace semgp::detail
