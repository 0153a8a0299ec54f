set(sources
  Characters.cpp
  Failures.cpp
  FormatReader.cpp
  Fortify.cpp
  Heap.cpp
  Integers.cpp
  NewDelete.cpp
  Print.cpp
  Random.cpp
  Statics.cpp
  Streams.cpp
  StringPrint.cpp
  Strings.cpp)

# Clang links libdevice into a module before the plugin runs, and takes only what
# the module calls at that time. So this library brings its own copy of the few
# functions that it needs.
find_file(BACKHAUL_LIBDEVICE libdevice.10.bc NO_DEFAULT_PATH
  PATHS ${CUDAToolkit_LIBRARY_ROOT} ${CUDAToolkit_BIN_DIR}/.. /usr/lib/nvidia-cuda-toolkit
  PATH_SUFFIXES nvvm/libdevice libdevice)
if(BACKHAUL_LIBDEVICE)
  list(APPEND sources Complex.cpp MathFunctions.cpp)
  list(APPEND BACKHAUL_NVPTX_BITCODE_FLAGS
    -Xclang -mlink-builtin-bitcode -Xclang ${BACKHAUL_LIBDEVICE})
elseif(BACKHAUL_NVPTX)
  message(FATAL_ERROR "Backhaul: the CUDA Toolkit has no libdevice.10.bc; set BACKHAUL_LIBDEVICE")
endif()

backhaul_add_device_bitcode(device-libc ${sources})
if(BACKHAUL_FLANG AND BACKHAUL_LIBDEVICE)
  add_subdirectory(fortran)
endif()

# The parts that the unit tests compare with glibc, for the CPU.
add_library(backhaul-device-libc-cpu STATIC EXCLUDE_FROM_ALL
  Characters.cpp Complex.cpp FormatReader.cpp Heap.cpp Integers.cpp Statics.cpp Streams.cpp
  StringPrint.cpp Strings.cpp)
target_link_libraries(backhaul-device-libc-cpu PRIVATE backhaul-flags backhaul-sanitize)
