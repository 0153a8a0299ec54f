# Builds two of the examples as a project of its own would:
#
#   CC=clang-19 cmake -S . -B out -DCMAKE_PREFIX_PATH=PREFIX -DOFFLOAD=--offload-arch=sm_90

cmake_minimum_required(VERSION 3.25)
project(BackhaulExamples LANGUAGES C)

find_package(Backhaul 0.2 REQUIRED)

set(OFFLOAD -fopenmp-targets=x86_64-pc-linux-gnu CACHE STRING "Clang's option for the device")
add_executable(heat ../heat.c)
target_compile_options(heat PRIVATE -O2 -fopenmp ${OFFLOAD})
target_link_options(heat PRIVATE -fopenmp ${OFFLOAD})
target_link_libraries(heat PRIVATE Backhaul::Backhaul m)

option(WITH_CUDA "Build the CUDA example too" OFF)
if(WITH_CUDA)
  enable_language(CUDA)
  add_executable(work-queue ../work-queue.cu)
  target_compile_features(work-queue PRIVATE cuda_std_17)
  target_link_libraries(work-queue PRIVATE Backhaul::Backhaul)
endif()
