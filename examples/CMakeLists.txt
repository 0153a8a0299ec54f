# The target `examples` fills examples/ in the build tree.

include(BackhaulPrograms)

add_custom_target(examples)

backhaul_add_program(examples heat heat.c COMPILER backhaul OPTIONS -lm)
backhaul_add_program(examples word-count word-count.c COMPILER backhaul)

backhaul_add_program(examples work-queue work-queue.cu COMPILER nvcc
  OPTIONS -I${BACKHAUL_INCLUDE_DIR} -L${BACKHAUL_LIB_DIR} -lbackhaul
          -Xlinker=-rpath=${BACKHAUL_LIB_DIR}
  DEPENDS omptarget backhaul-client)

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_includes)
  backhaul_add_program(examples mpi-halo mpi-halo.c COMPILER backhaul
    OPTIONS ${mpi_includes} ${MPI_C_LIBRARIES} -lm)
endif()
