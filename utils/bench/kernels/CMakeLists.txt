# The kernel benchmark, as Backhaul, plain clang and nvcc build it.

function(add_kernel_benchmark name compiler)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  backhaul_add_program(bench ${name} Main.cpp COMPILER ${compiler}
    OPTIONS -O3 ${ARGN} $<TARGET_FILE:bench-harness> -lstdc++ -lm
    DEPENDS ${ARGN} bench-harness ../harness.h ../device.h Arrays.h Kernels.h Launch.cuh)
endfunction()

set(openmp_sources Arrays.cpp Common.cpp Further.cpp Weights.cpp)
add_kernel_benchmark(loops backhaul ${openmp_sources})
add_kernel_benchmark(loops-clang clang ${openmp_sources})
add_kernel_benchmark(loops-cuda nvcc Arrays.cu Common.cu Further.cu)
