# The target `bench` fills bench/ in the build tree; bench/compare.py runs it.

include(BackhaulPrograms)

add_custom_target(bench)
foreach(script compare.py chart.py)
  configure_file(${script} ${PROJECT_BINARY_DIR}/bench/${script} COPYONLY)
endforeach()

add_library(bench-harness STATIC EXCLUDE_FROM_ALL harness.c)
target_link_libraries(bench-harness PRIVATE backhaul-options)

# Further arguments are further sources.
function(add_benchmark name source compiler)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  backhaul_add_program(bench ${name} ${source} COMPILER ${compiler}
    OPTIONS ${ARGN} $<TARGET_FILE:bench-harness>
    DEPENDS ${ARGN} bench-harness harness.h device.h mailbox.cuh stamps.h)
endfunction()

find_program(BACKHAUL_GCC_NVPTX x86_64-linux-gnu-accel-nvptx-none-gcc-12)

# Plain clang, so that one binary serves both Backhaul and stock LLVM.
function(add_portable_benchmark name source)
  add_benchmark(${name} ${source} clang ${ARGN})
  if(BACKHAUL_GCC_NVPTX)
    add_benchmark(${name}-gcc ${source} gcc ${ARGN})
  endif()
endfunction()

add_portable_benchmark(forward forward.c)
add_benchmark(reverse reverse.c backhaul)
add_benchmark(reverse-kernels reverse-kernels.c backhaul)
add_benchmark(soak soak.c backhaul)
add_benchmark(floors floors.cu nvcc)
add_benchmark(single-slot single-slot.cu nvcc)
backhaul_add_program(bench reverse-header reverse-header.cu COMPILER nvcc
  OPTIONS $<TARGET_FILE:bench-harness> -I${BACKHAUL_INCLUDE_DIR} -L${BACKHAUL_LIB_DIR}
          -lbackhaul -Xlinker=-rpath=${BACKHAUL_LIB_DIR}
  DEPENDS omptarget backhaul-client bench-harness harness.h mailbox.cuh stamps.h)

foreach(name updates routines regions mappings kernels)
  add_portable_benchmark(${name} wide/${name}.c)
endforeach()
add_portable_benchmark(applications wide/applications.c
  wide/conjugate-gradient.c wide/halo-stencil.c wide/particles.c)

add_executable(bench-startup EXCLUDE_FROM_ALL wide/startup.c)
target_link_libraries(bench-startup PRIVATE backhaul-options bench-harness)
set_target_properties(bench-startup PROPERTIES
  OUTPUT_NAME startup RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
add_dependencies(bench bench-startup)

# What it starts.
backhaul_add_program(bench first-result wide/first-result.c COMPILER clang)
backhaul_add_program(bench first-result.so wide/first-result.c COMPILER clang
  OPTIONS -fPIC -shared)

# In five files, as clang's time grows with the square of the kernels in one.
set(ballast "")
foreach(digit RANGE 1 5)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/kernels-${digit}.c)
  file(CONFIGURE OUTPUT ${file} CONTENT "#include <many-kernels.h>\nTHOUSAND(${digit})\n")
  list(APPEND ballast ${file})
endforeach()
backhaul_add_program(bench many-kernels wide/first-result.c COMPILER clang
  OPTIONS -O1 -I${CMAKE_CURRENT_SOURCE_DIR}/wide ${ballast}
  DEPENDS ${ballast} wide/many-kernels.h)

add_subdirectory(kernels)
add_subdirectory(offload)
add_subdirectory(llvm16)
