#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "inputs/rows.hpp"
#include "models/model_data.hpp"
#include "problem/encoding.hpp"
#include "problem/objective.hpp"
#include "problem/training_data.hpp"

namespace semgp::detail {

// What of a method's settings shapes its problem.
struct ProblemSettings {
  Scale scale = Scale::none;
  Missing missing = Missing::fill;
  Loss loss = Loss::squared_error;
  double quantile = 0.5;
  Precision precision = Precision::float64;
  Fitness fitness = nullptr;
};

// Checked data, the encoder through which programs see it, and the objective that scores them.
struct Problem : TrainingData {
  Problem(const Data& source, const ProblemSettings& settings,
          const Reducer& sums = Reducer::alone());

  std::size_t features() const { return encoder.feature_count(); }
  bool has_eval_rows() const { return all_eval_rows > 0; }  // on any rank
  bool scaled() const { return encoder.scales(); }

  // A resumed run goes on with the encoder that it had.
  void use_encoder(Encoder saved);

  // Turns a sum of losses into the error. What is not finite becomes infinity, and ranks last.
  double error_from(double loss, double weight) const;
  double objective_error(Scores scores) const;  // on the training rows
  // What a history holds: the same, or the user's fitness. In a study, eval rows get the plain
  // error.
  double train_error(Scores scores) const;
  double eval_error(Scores scores) const;
  double plain_error(Scores scores, bool of_eval_rows) const;  // the unweighted RMSE or log loss
  // The user's fitness, of each row of semantics on the training rows or the eval rows.
  std::vector<double> fitness_of(const SharedMatrix& semantics, bool of_eval_rows = false) const;

  // A model's encoder and link, with nothing to predict with yet.
  ModelData model_frame() const;
  // The same, with the training rows and one of `values` for each.
  ModelData neighbour_model(const double* values, std::size_t k) const;

  const VectorKernels& precision;  // of a population's semantics
  const std::unique_ptr<const Objective> objective;
  const Fitness fitness;
  Encoder encoder;
  Rows train{}, eval{};
  std::vector<std::string> notices;
  bool in_study = false;

 private:
  void view_rows();
  double fitness_of_one(const double* values, bool of_eval_rows) const;
  void check_single_precision() const;

  std::vector<double> train_cells_, eval_cells_;  // if the caller's had to be recoded
};

}  // namespace semgp::detail
