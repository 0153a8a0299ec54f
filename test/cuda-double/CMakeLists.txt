# A stand-in for libcuda.so.1, and the tool that prepares programs for it.
if(NOT BACKHAUL_NVPTX)
  return()
endif()

add_library(cuda-double SHARED
  BulkKernel.cpp
  Call.cpp
  Capture.cpp
  Contexts.cpp
  Copies.cpp
  Devices.cpp
  Errors.cpp
  Graphs.cpp
  Launch.cpp
  Linker.cpp
  Memory.cpp
  Modules.cpp
  Options.cpp
  SegmentKernel.cpp
  Stock.cpp
  Streams.cpp
  Tallies.cpp)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(cuda-double PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET default LINK_DEPENDS ${exports})
target_include_directories(cuda-double SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cuda-double PRIVATE backhaul-plugin-host)
target_link_options(cuda-double PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)

# It synchronises through the program's kernel, which ThreadSanitizer cannot see.
set_source_files_properties(BulkKernel.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)

add_executable(backhaul-fake-cubin FakeCubin.cpp)
target_link_libraries(backhaul-fake-cubin PRIVATE backhaul-options LLVMObject LLVMSupport)
# The test runner takes the tool as the sign that the double is there.
add_dependencies(backhaul-fake-cubin cuda-double)
