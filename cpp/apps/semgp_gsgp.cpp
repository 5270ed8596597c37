// semgp-gsgp: a drop-in for the program of GSGP-C++ 2.0.
#include <charconv>
#include <csignal>
#include <cstdint>
#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "semgp/semgp.hpp"

namespace {

constexpr const char* kUsage =
    "usage: semgp-gsgp -train_file PATH -test_file PATH [-seed N] [-threads N]\n"
    "Reads configuration.ini and writes its outputs in the working directory, as GSGP-C++ 2.0\n"
    "does. With USE_TEST_SET = 1 it predicts -test_file from individuals.txt and trace.txt.\n";

std::uint64_t whole_number(const std::string& flag, const std::string& word) {
  std::uint64_t value = 0;
  const char* end = word.data() + word.size();
  const auto [stop, fault] = std::from_chars(word.data(), end, value);
  if (fault != std::errc{} || stop != end) {
    throw semgp::Error(flag + " needs a whole number, got '" + word + "'");
  }
  return value;
}

void run(const std::vector<std::string>& arguments) {
  std::string train_path, test_path;
  semgp::Control control;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& flag = arguments[i];
    const auto value = [&] {
      if (++i == arguments.size()) throw semgp::Error(flag + " needs a value");
      return arguments[i];
    };
    if (flag == "-h" || flag == "--help") {
      std::cout << kUsage;
      return;
    } else if (flag == "--version") {
      const semgp::Config config = semgp::config();
      std::cout << "semgp-gsgp " << semgp::version() << " (" << config.kernels << " kernels, "
                << config.threads << " threads)\n";
      return;
    } else if (flag == "-train_file") {
      train_path = value();
    } else if (flag == "-test_file") {
      test_path = value();
    } else if (flag == "-seed") {
      control.seed = whole_number(flag, value());
    } else if (flag == "-threads") {
      control.threads = whole_number(flag, value());
    } else {
      throw semgp::Error("unknown flag '" + flag + "'; see semgp-gsgp --help");
    }
  }
  if (test_path.empty()) throw semgp::Error("-test_file is needed; see semgp-gsgp --help");

  control.warn = [](const std::string& message) {
    std::cerr << "semgp-gsgp: warning: " << message << '\n';
  };
  control.callback = [](const semgp::Progress& progress) {
    if (progress.generation > 0) std::cout << "Generation " << progress.generation << std::endl;
    return false;
  };
  semgp::detail::run_gsgp_cpp(train_path, test_path, control);
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);  // a reader that has seen enough must not cost the run
  try {
    run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "semgp-gsgp: error: " << error.what() << '\n';
    return 1;
  }
}
