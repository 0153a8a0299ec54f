# Builds the examples and benchmarks as a user would, with one compiler command
# for each program.

include_guard(GLOBAL)

set(BACKHAUL_OFFLOAD_ARCH cpu CACHE STRING
  "Device for the examples and benchmarks: cpu, or a GPU architecture such as sm_90")
if(NOT BACKHAUL_OFFLOAD_ARCH MATCHES "^(cpu|sm_[0-9]+a?)$")
  message(FATAL_ERROR "BACKHAUL_OFFLOAD_ARCH must be cpu or sm_NN, not '${BACKHAUL_OFFLOAD_ARCH}'")
elseif(NOT BACKHAUL_OFFLOAD_ARCH STREQUAL "cpu" AND NOT BACKHAUL_NVPTX)
  message(FATAL_ERROR "BACKHAUL_OFFLOAD_ARCH=${BACKHAUL_OFFLOAD_ARCH} needs the CUDA Toolkit")
endif()

# backhaul_add_program(<group> <name> <source> COMPILER <backhaul|clang|nvcc|gcc>
#                      [OPTIONS ...] [DEPENDS ...])
#
# Builds <group>/<name> in the build tree, as part of the target <group>. For
# the CPU device, programs that need nvcc or gcc are left out.
function(backhaul_add_program group name source)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" COMPILER "OPTIONS;DEPENDS")
  if(NOT BACKHAUL_OFFLOAD_ARCH STREQUAL "cpu")
    set(offload -fopenmp --offload-arch=${BACKHAUL_OFFLOAD_ARCH})
  elseif(arg_COMPILER MATCHES "^(backhaul|clang)$")
    set(offload -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu)
  else()
    return()
  endif()

  set(backhaul_command ${BACKHAUL_BIN_DIR}/backhaul-cc ${offload})
  set(backhaul_depends omptarget backhaul-clang-plugin backhaul-client)
  set(clang_command ${CMAKE_COMMAND} -E env LIBRARY_PATH=${LLVM_LIBRARY_DIR}
    ${BACKHAUL_CLANG} ${offload})
  set(nvcc_command ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -arch=${BACKHAUL_OFFLOAD_ARCH})
  # GCC embeds PTX, which the driver compiles at run time. GCC checks the PTX with
  # ptxas, which rejects GCC's default of sm_35. LIBRARY_PATH is unset because a
  # value meant for clang would make GCC link LLVM's libgomp.so, a link to libomp.
  set(gcc_command ${CMAKE_COMMAND} -E env --unset=LIBRARY_PATH gcc-12 -fopenmp -no-pie
    -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_80)

  set(program ${PROJECT_BINARY_DIR}/${group}/${name})
  add_custom_command(OUTPUT ${program}
    COMMAND ${${arg_COMPILER}_command} -O2 ${CMAKE_CURRENT_SOURCE_DIR}/${source}
            ${arg_OPTIONS} -o ${program}
    DEPENDS ${source} ${${arg_COMPILER}_depends} ${arg_DEPENDS}
    VERBATIM)
  add_custom_target(${group}-${name} DEPENDS ${program})
  add_dependencies(${group} ${group}-${name})
endfunction()
