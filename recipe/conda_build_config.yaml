# For local builds. On conda-forge its global pinning takes this file's place.
python:
  - "3.12"
c_stdlib:
  - sysroot  # [linux]
  - macosx_deployment_target  # [osx]
c_stdlib_version:
  - "2.28"  # [linux]
  - "11.0"  # [osx]
c_compiler_version:
  - 15  # [linux]
  - 19  # [osx]
cxx_compiler_version:
  - 15  # [linux]
  - 19  # [osx]
