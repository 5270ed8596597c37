#pragma once

#include <locale>
#include <sstream>
#include <string>

#include "semgp/error.hpp"

namespace semgp::detail {

// Joins its arguments, with numbers spelled the same in every locale.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  (stream << ... << parts);
  return stream.str();
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(text(parts...));
}

template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) fail(parts...);
}

}  // namespace semgp::detail
