# `cmake --build . --target bench` fills bench/ in the build tree, and
# bench/compare.py runs what is there.

set(BACKHAUL_BENCH_ARCH cpu CACHE STRING
  "Device to build the benchmarks for: cpu, or a GPU architecture such as sm_90")
if(NOT BACKHAUL_BENCH_ARCH MATCHES "^(cpu|sm_[0-9]+a?)$")
  message(FATAL_ERROR "BACKHAUL_BENCH_ARCH must be cpu or sm_NN, not '${BACKHAUL_BENCH_ARCH}'")
elseif(NOT BACKHAUL_BENCH_ARCH STREQUAL "cpu" AND NOT BACKHAUL_NVPTX)
  message(FATAL_ERROR "BACKHAUL_BENCH_ARCH=${BACKHAUL_BENCH_ARCH} needs the CUDA Toolkit")
endif()

set(bench_dir ${PROJECT_BINARY_DIR}/bench)
configure_file(compare.py ${bench_dir}/compare.py COPYONLY)

add_library(bench-harness STATIC EXCLUDE_FROM_ALL harness.c)
target_link_libraries(bench-harness PRIVATE backhaul-options)
add_custom_target(bench)

# Builds bench/<name> with a compiler that CMake does not drive itself.
function(add_benchmark name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "COMPILER;DEPENDS")
  add_custom_command(OUTPUT ${bench_dir}/${name}
    COMMAND ${arg_COMPILER} -O2 ${CMAKE_CURRENT_SOURCE_DIR}/${source}
            $<TARGET_FILE:bench-harness> -o ${bench_dir}/${name}
    DEPENDS ${source} harness.h device.h mailbox.cuh bench-harness ${arg_DEPENDS}
    VERBATIM)
  add_custom_target(bench-${name} DEPENDS ${bench_dir}/${name})
  add_dependencies(bench bench-${name})
endfunction()

if(BACKHAUL_BENCH_ARCH STREQUAL "cpu")
  set(offload_flags -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu)
else()
  set(offload_flags -fopenmp --offload-arch=${BACKHAUL_BENCH_ARCH})
endif()

# Plain clang, so that one binary serves both Backhaul and stock LLVM.
add_benchmark(forward forward.c COMPILER
  ${CMAKE_COMMAND} -E env LIBRARY_PATH=${LLVM_LIBRARY_DIR} ${BACKHAUL_CLANG} ${offload_flags})

foreach(name reverse soak)
  add_benchmark(${name} ${name}.c
    COMPILER ${BACKHAUL_BIN_DIR}/backhaul-cc ${offload_flags}
    DEPENDS omptarget backhaul-clang-plugin backhaul-client)
endforeach()

if(BACKHAUL_BENCH_ARCH STREQUAL "cpu")
  return()
endif()

foreach(name floors single-slot)
  add_benchmark(${name} ${name}.cu COMPILER
    ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -arch=${BACKHAUL_BENCH_ARCH})
endforeach()

# GCC embeds PTX, which the driver compiles for the GPU at hand. Its default,
# sm_35, is too old for the ptxas that it runs as a check. The LIBRARY_PATH that
# clang needs would give it LLVM's stand-in for libgomp.
find_program(BACKHAUL_GCC_NVPTX x86_64-linux-gnu-accel-nvptx-none-gcc-12)
if(BACKHAUL_GCC_NVPTX)
  add_benchmark(forward-gcc forward.c COMPILER
    ${CMAKE_COMMAND} -E env --unset=LIBRARY_PATH gcc-12 -fopenmp -no-pie
    -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_80)
endif()
