// Not part of the interface: the one way in which a file is written, for the bindings too.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "semgp/error.hpp"

namespace semgp::detail {

// Where the links end. Nothing for a pipe, a device or an open descriptor, such as /dev/stdout.
SEMGP_API std::optional<std::string> replaceable_file(const std::string& path);

// The contents take the file's place once they are whole and on disk, as a StagedFile's do.
SEMGP_API void write_file(const std::string& path, std::string_view contents);

}  // namespace semgp::detail
