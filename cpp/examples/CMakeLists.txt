# A project of its own, which builds against an installed semgp.
cmake_minimum_required(VERSION 3.18...4.0)
project(semgp_examples LANGUAGES CXX)
enable_testing()

find_package(semgp REQUIRED)
find_package(OpenMP COMPONENTS CXX)
find_package(MPI COMPONENTS CXX QUIET)

function(add_example name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE semgp::semgp ${ARGN})
endfunction()

foreach(name fit custom_operator predict_file)
  add_example(${name})
endforeach()
add_test(NAME fit COMMAND fit wave.semgp)
add_test(NAME custom_operator COMMAND custom_operator)
add_test(NAME predict_file COMMAND predict_file wave.semgp 0.5 1.0)
set_tests_properties(predict_file PROPERTIES DEPENDS fit)

if(OpenMP_FOUND)
  add_example(surrogate OpenMP::OpenMP_CXX)
  add_test(NAME surrogate COMMAND surrogate)
endif()
if(MPI_FOUND)
  add_example(broadcast MPI::MPI_CXX)
  add_test(NAME broadcast COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:broadcast>)
  # Open MPI: shared memory alone, and also as root or on one core, as in a container.
  set_property(TEST broadcast PROPERTY ENVIRONMENT "OMPI_MCA_btl=^tcp" OMPI_MCA_oob_tcp_if_include=127.0.0.1/8
    OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
endif()
