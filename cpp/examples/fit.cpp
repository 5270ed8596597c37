// Fits a model, stops it from a callback, and saves it.
#include <iostream>

#include "wave.hpp"

int main(int argc, char** argv) {
  const WaveData data;
  semgp::GsgpSettings settings;
  settings.generations = 5000;

  semgp::Control control;
  control.seed = 1;
  control.callback = [](const semgp::Progress& progress) { return progress.train_error < 0.1; };

  const semgp::Result result = semgp::fit(settings, data.view(), control);
  const std::vector<double>& errors = result.history.at("train_error");
  std::cout << "RMSE " << errors.back() << " after " << errors.size() - 1 << " generations\n";
  result.model.save(argc > 1 ? argv[1] : "wave.semgp");
  return errors.back() < 0.1 ? 0 : 1;
}
