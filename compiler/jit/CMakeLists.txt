# The runtime starts the program backhaul-jit for each JIT image. All of its code,
# main included, lies in libbackhaul-jit.so, by which users know the JIT.

set(root ${BACKHAUL_CLANG${BACKHAUL_JIT_RELEASE}_ROOT})

# The passes are built in. They read device-runtime.bc from the library's folder.
add_library(backhaul-jit SHARED JIT.cpp
  $<TARGET_OBJECTS:backhaul-passes${BACKHAUL_CLANG${BACKHAUL_JIT_RELEASE}_SUFFIX}>)
target_include_directories(backhaul-jit SYSTEM PRIVATE ${root}/include)
target_link_libraries(backhaul-jit PRIVATE backhaul-flags)
if(BACKHAUL_STANDALONE)
  backhaul_link_llvm_statically(backhaul-jit ${BACKHAUL_JIT_RELEASE} nvptx passes irreader)
  target_link_options(backhaul-jit PRIVATE LINKER:--exclude-libs,ALL)
else()
  # The real path gives the library no run path if it lies in a folder of the system's.
  find_library(BACKHAUL_LIBLLVM LLVM PATHS ${root} PATH_SUFFIXES ${BACKHAUL_LIBRARY_FOLDERS}
    REQUIRED NO_DEFAULT_PATH)
  file(REAL_PATH ${BACKHAUL_LIBLLVM} libllvm)
  target_link_libraries(backhaul-jit PRIVATE ${libllvm} ${CMAKE_DL_LIBS})
  set_target_properties(backhaul-jit PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_executable(backhaul-jit-worker ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(backhaul-jit-worker PRIVATE backhaul-flags backhaul-jit)

set_target_properties(backhaul-jit backhaul-jit-worker PROPERTIES
  OUTPUT_NAME backhaul-jit
  LIBRARY_OUTPUT_DIRECTORY ${BACKHAUL_LIB_DIR}
  RUNTIME_OUTPUT_DIRECTORY ${BACKHAUL_LIB_DIR}
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH $ORIGIN)
install(TARGETS backhaul-jit backhaul-jit-worker DESTINATION lib/backhaul)
