# bench/offload runs on Backhaul's liboffload or on LLVM's, and
# bench/offload-floors is the same workloads on bare CUDA.

if(NOT TARGET LLVMOffload OR BACKHAUL_OFFLOAD_ARCH STREQUAL "cpu")
  return()
endif()

include(BackhaulFatbin)
set(CMAKE_C_STANDARD 23)

add_library(bench-offload-workloads OBJECT EXCLUDE_FROM_ALL workloads.c)
backhaul_embed_fatbin(bench-offload-workloads kernels.cu)
set_source_files_properties(workloads.c PROPERTIES
  OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/kernels.fatbin.inc)
target_include_directories(bench-offload-workloads SYSTEM PUBLIC ${BACKHAUL_OFFLOAD_INCLUDE_DIR})
target_link_libraries(bench-offload-workloads PUBLIC backhaul-options bench-harness)

# add_offload_benchmark(NAME LIBRARY [SOURCE...])
function(add_offload_benchmark name library)
  add_executable(bench-${name} EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(bench-${name} PRIVATE bench-offload-workloads ${library})
  set_target_properties(bench-${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  add_dependencies(bench bench-${name})
endfunction()

add_offload_benchmark(offload LLVMOffload)
add_offload_benchmark(offload-floors CUDA::cuda_driver bare.c)
