#pragma once

#include <locale>
#include <sstream>
#include <string>
#include <type_traits>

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

// As a string of JSON.
inline std::string json_string(const std::string& words) {
  std::string out = "\"";
  for (const char letter : words) {
    const bool plain = static_cast<unsigned char>(letter) >= ' ' && letter != '"' && letter != '\\';
    out += plain ? std::string(1, letter) : text("\\u00", letter / 16, std::hex, letter % 16);
  }
  return out + '"';
}

// The reverse of `text`, for one number. Returns whether the word is such a number and nothing
// more.
template <class Number>
bool read_number(const std::string& word, Number& out) {
  std::istringstream stream(word);
  stream.imbue(std::locale::classic());
  return stream >> out && stream.eof() && (std::is_signed_v<Number> || word.find('-') == word.npos);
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
