#pragma once

#include <stdexcept>
#include <string>

#define SEMGP_API __attribute__((visibility("default")))

namespace semgp {

/// Bad settings, bad data or a malformed file. The message names the cause.
class SEMGP_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file could not be read or written. `code` is the value of errno.
class SEMGP_API FileError : public Error {
 public:
  FileError(const std::string& message, int error_number) : Error(message), code(error_number) {}
  int code;
};

/// A fit could not get its memory. The message gives the size that it needed.
class SEMGP_API OutOfMemory : public Error {
 public:
  using Error::Error;
};

}  // namespace semgp
