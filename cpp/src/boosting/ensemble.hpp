#pragma once

#include <cstddef>
#include <vector>

#include "boosting/booster.hpp"
#include "boosting/linear_start.hpp"
#include "evolution/evaluator.hpp"
#include "evolution/method.hpp"

namespace semgp::detail {

// What the ensembles of one fit share.
struct Workshop {
  Workshop(const Context& lent, const BoostedSettings& chosen);

  // The error of scores for the rows that are judged, each by its own individual.
  double judged_error(Scores scores) const;
  void weigh_judged_rows();

  const Context context;
  const Problem& problem;
  const BoostedSettings settings;
  const std::size_t outputs;
  Folds folds;
  const SearchRows rows;
  Evaluator evaluator;
  const std::size_t length;                      // of a vector of scores, eval rows included
  std::vector<std::optional<Booster>> boosters;  // for each thread or, over ranks, individual
  std::vector<std::uint16_t> judges;             // for each row; 0 if it has no weight below
  Buffer judged_weights;
  double judged_total = 0;
};

// Individuals with one kind of start, which each gain a term a generation; and their mean at the
// generation that did best on the rows that they never saw.
class Ensemble {
 public:
  // `starts` is as fit_linear_starts gives it. Without any, all start at the best constant.
  Ensemble(Workshop& workshop, const std::vector<Slopes>& starts);

  // Returns whether the kept generation changed.
  bool advance_to(std::size_t generation);
  bool converged() const;

  double start_error() const { return start_error_; }
  double error() const { return kept_.error; }
  // For each output in turn, at the kept generation: the mean's scores, and the judged ones.
  const double* mean() const { return mean_.data(); }
  const double* judged() const { return judged_.data(); }
  const double* voters() const { return scores_.data(); }

  // Appends statements for `share` of one output of the kept model, and a program for their value.
  Program append_model(Graph& graph, std::size_t output, double share) const;

  void save(Writer& writer) const;
  void load(Reader& reader);

 private:
  struct Kept {
    std::size_t generation = 0;
    std::vector<double> constants;
    double error = 0;
  };

  bool stops_early() const;
  void start_from(const std::vector<Slopes>& starts);
  void find_terms(std::size_t generation);
  void run_recipes(double terms);
  void record_terms();
  double judge(Buffer& out) const;
  void keep(double error);
  void load_first_version(Reader& reader);

  Workshop& shop_;
  std::size_t slot_offset_;  // keeps its random streams apart from another ensemble's
  std::size_t generation_ = 0;
  // Each has one for every individual and output.
  Buffer scores_;
  std::vector<double*> vectors_;
  std::vector<TreeSource> trees_;
  std::vector<Gains> gains_;
  std::vector<Program> recipes_;
  // Each has one for every output, of the voters alone.
  std::vector<Graph> terms_;  // statement g is the sum of generation g + 1's
  std::vector<Slopes> slopes_;
  std::vector<double> constants_;

  Kept kept_;
  Buffer mean_, judged_, trial_;
  double start_error_ = 0;
  std::size_t renewed_at_ = 0;  // the generation of the last real progress
  double renewed_error_ = 0;
};

}  // namespace semgp::detail
