# The target `bench` fills bench/ in the build tree; bench/compare.py runs it.

include(BackhaulPrograms)

add_custom_target(bench)
configure_file(compare.py ${PROJECT_BINARY_DIR}/bench/compare.py COPYONLY)

add_library(bench-harness STATIC EXCLUDE_FROM_ALL harness.c)
target_link_libraries(bench-harness PRIVATE backhaul-options)

function(add_benchmark name source compiler)
  backhaul_add_program(bench ${name} ${source} COMPILER ${compiler}
    OPTIONS $<TARGET_FILE:bench-harness>
    DEPENDS bench-harness harness.h device.h mailbox.cuh)
endfunction()

# Plain clang, so that one binary serves both Backhaul and stock LLVM.
add_benchmark(forward forward.c clang)
add_benchmark(reverse reverse.c backhaul)
add_benchmark(soak soak.c backhaul)
add_benchmark(floors floors.cu nvcc)
add_benchmark(single-slot single-slot.cu nvcc)

find_program(BACKHAUL_GCC_NVPTX x86_64-linux-gnu-accel-nvptx-none-gcc-12)
if(BACKHAUL_GCC_NVPTX)
  add_benchmark(forward-gcc forward.c gcc)
endif()
