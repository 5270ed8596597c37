#pragma once

#include <functional>
#include <optional>
#include <string>

#include "support/reducer.hpp"

namespace semgp::detail {

// Where a run is saved. Over several ranks each has its own file, PATH.rank-R. All write theirs
// beside it before any replaces it, so wherever a job is killed, one generation is on every rank.
class CheckpointFile {
 public:
  CheckpointFile(const std::string& path, const Reducer& reducer);

  const std::string& path() const { return path_; }
  // Nothing, if no run was saved. `generation_of` reads a file's.
  std::optional<std::string> read(
      std::string_view magic, const std::function<double(const std::string&)>& generation_of) const;
  // It throws on every rank or on none.
  void write(const std::function<std::string()>& contents) const;

 private:
  const Reducer& reducer_;
  std::string path_, next_;
};

}  // namespace semgp::detail
