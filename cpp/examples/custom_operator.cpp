// A mutation that takes the least-squares step along a squashed random tree.
#include <iostream>

#include "wave.hpp"

semgp::Recipe best_step(semgp::Breeding& breeding) {
  const std::size_t parent = breeding.select();
  const semgp::Recipe direction = logistic(breeding.random_tree()) - 0.5;
  const std::vector<double> values = breeding.evaluate(direction);
  const semgp::VectorView target = breeding.target(), semantics = breeding.semantics(parent);
  double match = 0, energy = 1e-9;
  for (std::size_t row = 0; row < values.size(); ++row) {
    match += values[row] * (target[row] - semantics[row]);
    energy += values[row] * values[row];
  }
  return breeding.parent(parent) + match / energy * direction;
}

int main() {
  const WaveData data;
  semgp::GsgpSettings settings;
  settings.generations = 50;
  semgp::Control control;
  control.seed = 1;
  const double plain = semgp::fit(settings, data.view(), control).history.at("train_error").back();

  settings.custom_operator = best_step;
  const semgp::Result result = semgp::fit(settings, data.view(), control);
  const double custom = result.history.at("train_error").back();
  std::cout << "RMSE " << plain << " without it, " << custom << " with it\n";

  const semgp::Model loaded = semgp::Model::from_bytes(result.model.to_bytes());
  return custom < plain && loaded.predict(data.view().inputs) == result.semantics ? 0 : 1;
}
