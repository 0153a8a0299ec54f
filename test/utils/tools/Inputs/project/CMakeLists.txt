# A user's project, which knows nothing of Backhaul.
cmake_minimum_required(VERSION 3.25)
project(User C CXX)

find_package(OpenMP REQUIRED)
add_executable(app ../reverse.c)
target_compile_options(app PRIVATE -fopenmp ${TARGET_FLAGS})
target_link_options(app PRIVATE -fopenmp ${TARGET_FLAGS})
target_link_libraries(app PRIVATE OpenMP::OpenMP_C)
