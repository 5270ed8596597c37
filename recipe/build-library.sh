#!/usr/bin/env bash
set -euxo pipefail
cmake ${CMAKE_ARGS} -S . -B build-library -G Ninja -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_INSTALL_PREFIX="${PREFIX}" -DCMAKE_INSTALL_LIBDIR=lib -DSEMGP_REQUIRE_NANOFLANN=ON
cmake --build build-library --parallel "${CPU_COUNT}"
cmake --install build-library
