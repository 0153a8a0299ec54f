# The runtime starts the program backhaul-jit for each JIT image. All of its code,
# main included, lies in libbackhaul-jit.so, by which users know the JIT.

set(root ${BACKHAUL_CLANG${BACKHAUL_JIT_RELEASE}_ROOT})
find_library(BACKHAUL_LIBLLVM${BACKHAUL_JIT_RELEASE} LLVM HINTS ${root}/lib REQUIRED NO_DEFAULT_PATH)

# The passes are built in. They read device-runtime.bc from the library's folder.
add_library(backhaul-jit SHARED JIT.cpp
  $<TARGET_OBJECTS:backhaul-passes${BACKHAUL_CLANG${BACKHAUL_JIT_RELEASE}_SUFFIX}>)
target_include_directories(backhaul-jit SYSTEM PRIVATE ${root}/include)
target_link_libraries(backhaul-jit PRIVATE backhaul-flags ${CMAKE_DL_LIBS}
  ${BACKHAUL_LIBLLVM${BACKHAUL_JIT_RELEASE}})

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_executable(backhaul-jit-worker ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(backhaul-jit-worker PRIVATE backhaul-flags backhaul-jit)

set_target_properties(backhaul-jit backhaul-jit-worker PROPERTIES
  OUTPUT_NAME backhaul-jit
  LIBRARY_OUTPUT_DIRECTORY ${BACKHAUL_LIB_DIR}
  RUNTIME_OUTPUT_DIRECTORY ${BACKHAUL_LIB_DIR}
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "$ORIGIN;${root}/lib")
install(TARGETS backhaul-jit backhaul-jit-worker DESTINATION lib/backhaul)
