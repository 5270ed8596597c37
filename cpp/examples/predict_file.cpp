// Loads a model that C++ or Python saved, and predicts one row: predict_file MODEL VALUE...
#include <iomanip>
#include <iostream>
#include <semgp/semgp.hpp>

int main(int argc, char** argv) try {
  if (argc < 3) throw semgp::Error("usage: predict_file MODEL VALUE...");
  const semgp::Model model = semgp::Model::load(argv[1]);
  std::vector<double> row;
  for (int i = 2; i < argc; ++i) row.push_back(std::stod(argv[i]));
  const auto rows = semgp::MatrixView::row_major(row.data(), 1, row.size());
  std::cout << std::setprecision(17) << model.predict(rows)[0] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
