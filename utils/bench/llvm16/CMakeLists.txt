# bench/llvm-16/forward is forward.c as clang 16 builds it, to time Backhaul's
# plugin beside LLVM's own.

if(NOT BACKHAUL_CLANG16 OR NOT BACKHAUL_STOCK16_LIB_DIR OR BACKHAUL_OFFLOAD_ARCH STREQUAL "cpu")
  return()
endif()

set(program ${PROJECT_BINARY_DIR}/bench/llvm-16/forward)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bench/llvm-16)
add_custom_command(OUTPUT ${program}
  COMMAND ${BACKHAUL_CLANG16} -O2 -fopenmp --offload-arch=${BACKHAUL_OFFLOAD_ARCH}
          -Wno-unknown-cuda-version -isystem ${BACKHAUL_OMP16_INCLUDE_DIR}
          -L${BACKHAUL_STOCK16_LIB_DIR} --libomptarget-nvptx-bc-path=${BACKHAUL_STOCK16_LIB_DIR}
          ${CMAKE_CURRENT_SOURCE_DIR}/../forward.c $<TARGET_FILE:bench-harness> -o ${program}
  DEPENDS ../forward.c ../device.h ../harness.h bench-harness
  VERBATIM)
add_custom_target(bench-forward-16 DEPENDS ${program} backhaul-rtl)
add_dependencies(bench bench-forward-16)
