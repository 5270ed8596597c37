#pragma once

#include <string>
#include <string_view>

namespace semgp::detail {

bool file_exists(const std::string& path);

// The whole file. If it doesn't begin with `prefix`, only its start, so that a huge file of
// another kind is refused without being read.
std::string read_file(const std::string& path, std::string_view prefix = {});

// New contents, safe on disk beside their destination. Until `commit` the old file is untouched.
class StagedFile {
 public:
  StagedFile(std::string path, std::string_view contents);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  void commit();

 private:
  std::string path_;
  std::string temporary_;
};

inline void write_file(const std::string& path, std::string_view contents) {
  StagedFile(path, contents).commit();
}

}  // namespace semgp::detail
