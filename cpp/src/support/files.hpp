#pragma once

#include <cstdio>
#include <string>
#include <string_view>

#include "semgp/detail/files.hpp"

namespace semgp::detail {

bool file_exists(const std::string& path);

// The whole file. If it doesn't begin with `prefix`, only its start, so that a huge file of
// another kind is refused without being read.
std::string read_file(const std::string& path, std::string_view prefix = {});

// New contents, safe on disk beside their destination. Until `commit` the old file is untouched.
// Links are followed and the mode is kept. What is no regular file is written to by `commit`.
// What a killed process left of the same file is cleared.
class StagedFile {
 public:
  StagedFile(std::string path, std::string_view contents);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  void commit();

 private:
  std::string path_, destination_, temporary_;
  std::FILE* file_ = nullptr;  // locked while it is open
  std::string held_;           // the contents, if there is no destination to replace
};

}  // namespace semgp::detail
