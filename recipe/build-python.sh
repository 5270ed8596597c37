#!/usr/bin/env bash
set -euxo pipefail
export CMAKE_BUILD_PARALLEL_LEVEL=${CPU_COUNT}
"${PYTHON}" -m pip install . -vv --no-deps --no-build-isolation -Ccmake.define.SEMGP_USE_INSTALLED=ON
