include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
# No version: Eigen 5 rejects a request for 3.4. The suffix is where pip's cmeel-eigen puts it.
find_package(Eigen3 REQUIRED NO_MODULE PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
find_package(nanoflann 1.4 QUIET)  # 1.3 builds, but throws at the first search

# What the engine's own sources need, and its tests too.
add_library(semgp_internal INTERFACE)
target_include_directories(semgp_internal INTERFACE include src)
target_link_libraries(semgp_internal INTERFACE Eigen3::Eigen OpenMP::OpenMP_CXX Threads::Threads)
# Contraction would let the compiler round one formula differently in two places.
target_compile_options(semgp_internal INTERFACE -ffp-contract=off -fno-math-errno)
target_compile_definitions(semgp_internal INTERFACE EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "kernels/.*_loops.cpp$")
add_library(semgp_objects OBJECT ${sources})
target_link_libraries(semgp_objects PRIVATE semgp_internal)
set_property(SOURCE src/methods/config.cpp src/c/interface.cpp PROPERTY COMPILE_DEFINITIONS SEMGP_VERSION="${PROJECT_VERSION}")
set(objects $<TARGET_OBJECTS:semgp_objects>)
set_property(TARGET semgp_objects PROPERTY UNITY_BUILD_MODE GROUP)
foreach(source ${sources})
  string(REGEX REPLACE ".*/([^/]+)/[^/]+$" "\\1" folder ${source})
  set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${folder})
endforeach()

if(nanoflann_FOUND)
  target_link_libraries(semgp_objects PRIVATE nanoflann::nanoflann)
  target_compile_definitions(semgp_objects PRIVATE SEMGP_NANOFLANN)
elseif(SEMGP_REQUIRE_NANOFLANN)
  message(FATAL_ERROR "nanoflann 1.4 or later was not found")
else()
  message(WARNING "nanoflann 1.4 or later was not found: neighbours will be searched by brute force alone. "
                  "The answers are the same, but come more slowly on long, narrow data.")
endif()

macro(add_loops table source)
  add_library(semgp_${table} OBJECT src/kernels/${source})
  target_link_libraries(semgp_${table} PRIVATE semgp_internal)
  target_compile_options(semgp_${table} PRIVATE -O3 -DSEMGP_TABLE=${table} ${ARGN})
  # Lets GCC interleave the independent packs of an unrolled loop.
  target_compile_options(semgp_${table} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fschedule-insns -fsched-pressure>)
  list(APPEND objects $<TARGET_OBJECTS:semgp_${table}>)
endmacro()
macro(add_kernels set)
  add_loops(${set}_doubles vector_loops.cpp ${ARGN})
  add_loops(${set}_singles vector_loops.cpp -DSEMGP_SINGLE ${ARGN})
  add_loops(${set}_gated gated_loops.cpp -DSEMGP_SINGLE ${ARGN})
  add_loops(${set}_kernels search_loops.cpp ${ARGN})
  target_compile_definitions(semgp_${set}_kernels PRIVATE SEMGP_SET="${set}"
                             SEMGP_DOUBLES=${set}_doubles SEMGP_SINGLES=${set}_singles SEMGP_GATED=${set}_gated)
endmacro()
add_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  add_kernels(avx2 -DSEMGP_AVX2 -mavx2 -mfma -mtune=skylake)
  add_kernels(avx512 -DSEMGP_AVX512 -mavx512f -mavx512dq -mfma -mtune=skylake-avx512)
  target_compile_definitions(semgp_objects PRIVATE SEMGP_X86_KERNELS)
endif()
set(SEMGP_OBJECTS ${objects} PARENT_SCOPE)

add_library(semgp ${objects})
add_library(semgp::semgp ALIAS semgp)
# A project in C or Fortran alone has no C++ compiler to ask this of.
target_compile_features(semgp PUBLIC $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>)
target_include_directories(semgp PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# A newer C++ runtime may lie beside the library, as in conda, and a caller must link to that one.
target_link_directories(semgp INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_LIBDIR}>)
target_link_libraries(semgp PRIVATE OpenMP::OpenMP_CXX Threads::Threads)
# The settings are plain structs, so a release that adds one changes the binary interface of C++.
if(APPLE)
  set_property(TARGET semgp PROPERTY SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
elseif(BUILD_SHARED_LIBS)
  set_property(TARGET semgp PROPERTY SOVERSION 1)
  configure_file(cmake/symbols.map.in symbols.map)
  target_link_options(semgp PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/symbols.map)
endif()

add_executable(semgp-gsgp apps/semgp_gsgp.cpp)
target_link_libraries(semgp-gsgp PRIVATE semgp::semgp)

if(SKBUILD)
  install(TARGETS semgp-gsgp DESTINATION ${SKBUILD_SCRIPTS_DIR})
  return()
endif()

set(origin $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET semgp-gsgp APPEND PROPERTY INSTALL_RPATH ${origin}/${lib_from_bin})
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/semgp)
install(TARGETS semgp EXPORT semgpTargets)
install(TARGETS semgp-gsgp)
install(DIRECTORY include/semgp TYPE INCLUDE)
install(DIRECTORY fortran DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/semgp)
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
foreach(folder INCLUDEDIR LIBDIR)
  set(pc_${folder} ${CMAKE_INSTALL_${folder}})
  if(NOT IS_ABSOLUTE ${pc_${folder}})
    string(PREPEND pc_${folder} "\${prefix}/")
  endif()
endforeach()
configure_file(cmake/semgp.pc.in semgp.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/semgp.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(EXPORT semgpTargets NAMESPACE semgp:: DESTINATION ${package_dir})
configure_package_config_file(cmake/semgpConfig.cmake.in semgpConfig.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(semgpConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/semgpConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/semgpConfigVersion.cmake DESTINATION ${package_dir})
