#include <iostream>

#include "check.hpp"

std::vector<TestCase>& test_cases() {
  static std::vector<TestCase> cases;
  return cases;
}

// Runs the tests of the file that is named, or all.
int main(int argc, char** argv) {
  const std::string wanted = argc > 1 ? std::string("/") + argv[1] : "";
  int passed = 0, failed = 0;
  for (const TestCase& test : test_cases()) {
    if (std::string(test.file).find(wanted) == std::string::npos) continue;
    try {
      test.run();
      ++passed;
    } catch (const std::exception& error) {
      std::cout << test.file << ": " << test.name << ": " << error.what() << '\n';
      ++failed;
    }
  }
  std::cout << passed << " passed, " << failed << " failed\n";
  return failed > 0 || passed == 0;
}
