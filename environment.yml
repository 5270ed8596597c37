# Python, compilers and nanoflann, for working on semgp where the system lacks them.
name: semgp-dev
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - cxx-compiler
  - c-compiler
  - make
  - eigen
  - nanoflann
