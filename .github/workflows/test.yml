name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash -el {0}

jobs:
  make:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        targets: [lint docs test, conda]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      CMAKE_FLAGS: -DSEMGP_REQUIRE_NANOFLANN=ON
    steps:
      - uses: actions/checkout@v5
      - uses: conda-incubator/setup-miniconda@v4
        with:
          miniforge-version: latest
          environment-file: environment.yml
          activate-environment: semgp-dev
      - if: runner.os == 'macOS'
        run: conda install --yes llvm-openmp
      - run: make ${{ matrix.targets }} CONDA="$CONDA_EXE"
