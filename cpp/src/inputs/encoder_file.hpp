#pragma once

#include "semgp/detail/encoder.hpp"
#include "support/bytes.hpp"

namespace semgp::detail {

void write_encoder(Writer& writer, const Encoder& encoder);

// In the reader's version. Every feature that it returns is one that Rows can read.
Encoder read_encoder(Reader& reader);

}  // namespace semgp::detail
