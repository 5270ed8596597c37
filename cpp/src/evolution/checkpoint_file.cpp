#include "evolution/checkpoint_file.hpp"

#include <cstdio>

#include "support/files.hpp"
#include "support/text.hpp"

namespace semgp::detail {

CheckpointFile::CheckpointFile(const std::string& path, const Reducer& reducer)
    : reducer_(reducer),
      path_(reducer.shared() ? text(path, ".rank-", reducer.ranks().rank) : path),
      next_(path_ + ".next") {}

std::optional<std::string> CheckpointFile::read(
    std::string_view magic, const std::function<double(const std::string&)>& generation_of) const {
  std::optional<std::string> bytes;
  if (file_exists(path_)) bytes = read_file(path_, magic);
  if (!reducer_.shared()) return bytes;

  const double own = bytes ? generation_of(*bytes) : -1, newest = reducer_.max(own);
  if (own == newest) return bytes;
  require(file_exists(next_) && generation_of(*(bytes = read_file(next_, magic))) == newest,
          "cannot resume: other ranks have saved generation ", newest, ", and this one has not");
  write_file(path_, *bytes);  // the next checkpoint will overwrite the other
  return bytes;
}

void CheckpointFile::write(const std::function<std::string()>& contents) const {
  if (!reducer_.shared()) return write_file(path_, contents());
  const auto on_all = [&](const auto& action) {
    std::string cause;
    try {
      action();
    } catch (const std::exception& error) {
      cause = error.what();
    }
    const std::string first = reducer_.first_text(cause).first;
    require(first.empty(), first);
  };
  on_all([&] { write_file(next_, contents()); });
  on_all([&] {
    require(std::rename(next_.c_str(), path_.c_str()) == 0, path_, ": cannot replace it");
  });
}

}  // namespace semgp::detail
