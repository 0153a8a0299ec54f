# The runtime links the loader, which starts the worker, which loads the library.

add_library(backhaul-jit SHARED JIT.cpp)
target_link_libraries(backhaul-jit PRIVATE backhaul-options LLVM)

add_executable(backhaul-jit-worker Worker.cpp)
target_link_libraries(backhaul-jit-worker PRIVATE backhaul-options backhaul-jit)

set_target_properties(backhaul-jit backhaul-jit-worker PROPERTIES
  OUTPUT_NAME backhaul-jit
  LIBRARY_OUTPUT_DIRECTORY ${BACKHAUL_LIB_DIR}
  RUNTIME_OUTPUT_DIRECTORY ${BACKHAUL_LIB_DIR}
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "$ORIGIN;${LLVM_LIBRARY_DIR}")
install(TARGETS backhaul-jit backhaul-jit-worker DESTINATION lib/backhaul)
