#include "support/files.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>
#include <utility>

#include "support/text.hpp"

namespace semgp::detail {
namespace {

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

FileError file_error(const char* action, const std::string& path) {
  const int code = errno;
  return {text(path, ": cannot ", action, ": ", std::generic_category().message(code)), code};
}

}  // namespace

bool file_exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::string read_file(const std::string& path, std::string_view prefix) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) throw file_error("read", path);
  std::string contents;
  std::string chunk(1 << 16, '\0');
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    contents.append(chunk, 0, count);
    if (contents.compare(0, prefix.size(), prefix) != 0) break;
  }
  if (std::ferror(file.get())) throw file_error("read", path);
  return contents;
}

StagedFile::StagedFile(std::string path, std::string_view contents)
    : path_(std::move(path)), temporary_(text(path_, ".", std::random_device{}(), ".tmp")) {
  const File file(std::fopen(temporary_.c_str(), "wbx"));
  if (!file) throw file_error("write", path_);
  if (std::fwrite(contents.data(), 1, contents.size(), file.get()) != contents.size() ||
      std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0) {
    const FileError error = file_error("write", path_);
    std::remove(temporary_.c_str());
    throw error;
  }
}

StagedFile::~StagedFile() {
  if (!temporary_.empty()) std::remove(temporary_.c_str());
}

void StagedFile::commit() {
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) throw file_error("write", path_);
  temporary_.clear();
}

}  // namespace semgp::detail
