// libFuzzer's entry points. Its last argument is the corpus folder, which gets the seeds.
#include <cstdint>

#include "support/files.hpp"
#include "targets.hpp"

#define QUOTE(word) #word
#define NAME(word) QUOTE(word)

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::string folder = (*argv)[*argc - 1];
  if (!semgp::detail::file_exists(folder + "/.")) return 0;
  int count = 0;
  auto seeds = fuzz::seeds();
  for (const std::string& seed : seeds[NAME(SEMGP_TARGET)]) {
    semgp::detail::write_file(folder + "/seed" + std::to_string(count++), seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::targets().at(NAME(SEMGP_TARGET))({reinterpret_cast<const char*>(data), size});
  return 0;
}
