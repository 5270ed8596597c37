#include "support/files.hpp"

#include <filesystem>
#include <random>

#include "check.hpp"
#include "fuzz/targets.hpp"
#include "support/bytes.hpp"
#include "support/memory.hpp"

using namespace semgp;
using namespace semgp::detail;

TEST(the_checksum_is_the_standard_crc32) {
  CHECK(crc32("123456789") == 0xcbf43926);
  CHECK(crc32("The quick brown fox jumps over the lazy dog") == 0x414fa339);
}

TEST(the_lowest_limit_of_the_control_groups_counts) {
  namespace fs = std::filesystem;
  const fs::path root = fs::temp_directory_path() / text("semgp-", std::random_device{}());
  const auto put = [&](const char* name, const char* contents) {
    fs::create_directories((root / name).parent_path());
    write_file(root / name, contents);
  };
  put("proc/self/cgroup", "0::/slurm/job_7/step_0\n");
  put("sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n");
  CHECK(std::isinf(control_group_limit(root)));
  put("sys/fs/cgroup/slurm/job_7/memory.max", "2000000000\n");
  put("sys/fs/cgroup/slurm/memory.max", "9000000000\n");
  CHECK(control_group_limit(root) == 2e9);
  put("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/job\n");
  put("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "500000000\n");
  CHECK(control_group_limit(root) == 5e8);
  fs::remove_all(root);
}

TEST(every_cut_and_every_changed_byte_is_refused) {
  const std::string bytes =
      fit(sized<GsgpSettings>(5, 3), Sample(10, 2).data(), seeded()).model.to_bytes();
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    CHECK(refuses(at ? "cut short" : "empty", [&] { Model::from_bytes(bytes.substr(0, at)); }));
    std::string changed = bytes;
    changed[at] ^= 0x10;
    CHECK(refuses("model", [&] { Model::from_bytes(changed); }));
  }
}

// Past a valid checksum, a changed file must load or be refused. The sanitizers watch the rest.
TEST(changed_files_with_a_valid_checksum_do_no_harm) {
  Random random(1, 0, 0);
  for (const auto& [target, inputs] : fuzz::seeds()) {
    for (const std::string& input : inputs) {
      CHECK(fuzz::targets().at(target)(input));
      int refused = 0;
      for (int round = 0; round < 100; ++round) {
        std::string changed = input;
        changed[1 + random.below(changed.size() - 1)] = static_cast<char>(random.bits());
        refused += !fuzz::targets().at(target)(changed);
      }
      CHECK(refused > 0);
    }
  }
}

TEST(inputs_kept_from_fuzzing_do_no_harm) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(SEMGP_CORPUS)) {
    const std::string name = entry.path().filename();
    fuzz::targets().at(name.substr(0, name.find('-')))(read_file(entry.path()));
    ++count;
  }
  CHECK(count > 0);
}
