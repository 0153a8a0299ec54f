cmake_minimum_required(VERSION 3.25)

include(cmake/BackhaulReleases.cmake)

# Unless the user chooses a compiler, build with the default release's clang.
if(NOT CMAKE_CXX_COMPILER AND "$ENV{CXX}" STREQUAL "")
  find_program(BACKHAUL_CLANG${BACKHAUL_DEFAULT_RELEASE} clang-${BACKHAUL_DEFAULT_RELEASE} REQUIRED)
  file(REAL_PATH ${BACKHAUL_CLANG${BACKHAUL_DEFAULT_RELEASE}} clang)
  cmake_path(REPLACE_FILENAME clang clang OUTPUT_VARIABLE CMAKE_C_COMPILER)
  cmake_path(REPLACE_FILENAME clang clang++ OUTPUT_VARIABLE CMAKE_CXX_COMPILER)
endif()

project(Backhaul VERSION 0.2.0 LANGUAGES C CXX
  DESCRIPTION "OpenMP offload runtime for NVIDIA GPUs, with reverse offload")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(BackhaulFindLLVM)
include(BackhaulToolchain)

add_subdirectory(common)
add_subdirectory(plugin-host)
if(BACKHAUL_NVPTX)
  add_subdirectory(plugin-nvptx)
endif()
add_subdirectory(reverse-offload)
add_subdirectory(device-runtime)
add_subdirectory(compiler)
add_subdirectory(api)
add_subdirectory(utils)
add_subdirectory(examples)
include(BackhaulPackaging)

option(BACKHAUL_TESTS "Build the tests" ON)
if(BACKHAUL_TESTS)
  add_subdirectory(test)
endif()
