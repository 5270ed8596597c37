#!/usr/bin/env bash
set -euxo pipefail
semgp-gsgp --version
"${CC}" cpp/examples/fit.c -o fit -lm -Wl,-rpath,"${PREFIX}/lib" \
  $(PKG_CONFIG_PATH="${PREFIX}/lib/pkgconfig" pkg-config --cflags --libs semgp)
./fit
# A caller's flags needn't match the library's.
native=-march=native
[[ $(uname -m) == x86_64 ]] || native=-mcpu=native
for flags in "" "${native}"; do
  rm -rf build-examples
  cmake -S cpp/examples -B build-examples -G Ninja -DCMAKE_PREFIX_PATH="${PREFIX}" \
    -DCMAKE_CXX_FLAGS="${CXXFLAGS:-} ${flags}" -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
  cmake --build build-examples
  ctest --test-dir build-examples --output-on-failure
done
