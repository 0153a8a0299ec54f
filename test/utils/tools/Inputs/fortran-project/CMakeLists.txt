# A user's project, which knows nothing of Backhaul.
cmake_minimum_required(VERSION 3.25)
project(User Fortran)

add_executable(app ../offload.f90)
target_compile_options(app PRIVATE -fopenmp ${TARGET_FLAGS})
target_link_options(app PRIVATE -fopenmp ${TARGET_FLAGS})
