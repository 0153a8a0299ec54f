# Finds CUDA, and sets the options and folders that every part of the build shares.

find_package(Threads REQUIRED)

find_package(CUDAToolkit 12 QUIET)
set(BACKHAUL_NVPTX ${CUDAToolkit_FOUND})
if(BACKHAUL_NVPTX)
  message(STATUS "Backhaul: CUDA Toolkit ${CUDAToolkit_VERSION}; building the NVPTX and CPU devices")
else()
  message(NOTICE "Backhaul: no CUDA Toolkit 12 or 13 found; building the CPU device alone")
endif()

# The build tree has the same layout as an installation, so it can be used in place.
set(BACKHAUL_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(BACKHAUL_LIB_DIR ${PROJECT_BINARY_DIR}/lib/backhaul)
set(BACKHAUL_INCLUDE_DIR ${BACKHAUL_LIB_DIR}/include)
file(MAKE_DIRECTORY ${BACKHAUL_BIN_DIR} ${BACKHAUL_INCLUDE_DIR})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(BACKHAUL_WERROR "Treat warnings as errors" OFF)
option(BACKHAUL_STANDALONE
  "Build for machines that have only glibc and the driver, as utils/archive does" OFF)
set(BACKHAUL_SANITIZE "" CACHE STRING "Value of -fsanitize= for the runtime and its tests")

# The options of all targets. Include paths start at the top of the source tree.
add_library(backhaul-flags INTERFACE)
target_include_directories(backhaul-flags INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
target_compile_options(backhaul-flags INTERFACE
  -Wall -Wextra -ffunction-sections -fdata-sections $<$<BOOL:${BACKHAUL_WERROR}>:-Werror>)
target_link_options(backhaul-flags INTERFACE LINKER:--gc-sections LINKER:--as-needed)
if(BACKHAUL_STANDALONE)
  # Libgcc stays shared, because a process can have only one unwinder, and glibc loads that one.
  target_link_options(backhaul-flags INTERFACE -static-libstdc++)
  target_compile_options(backhaul-flags INTERFACE -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
endif()

# backhaul_link_llvm_statically(TARGET RELEASE COMPONENT...) makes TARGET independent of
# the place where that release is installed.
function(backhaul_link_llvm_statically target release)
  execute_process(
    COMMAND ${BACKHAUL_CLANG${release}_ROOT}/bin/llvm-config --link-static --libfiles ${ARGN}
    OUTPUT_VARIABLE libraries COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(libraries UNIX_COMMAND "${libraries}")
  target_link_libraries(${target} PRIVATE ${libraries} ${BACKHAUL_COMPRESSION_LIBRARIES}
    Threads::Threads ${CMAKE_DL_LIBS})
endfunction()
find_library(BACKHAUL_LIBZ libz.a REQUIRED)
find_library(BACKHAUL_LIBZSTD libzstd.a REQUIRED)
set(BACKHAUL_COMPRESSION_LIBRARIES ${BACKHAUL_LIBZ} ${BACKHAUL_LIBZSTD})

# Adds the default release's headers. The clang plugins and the JIT link only
# backhaul-flags, because each is built with the headers of its own release.
add_library(backhaul-options INTERFACE)
target_link_libraries(backhaul-options INTERFACE backhaul-flags)
target_include_directories(backhaul-options SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

# Code that runs inside users' programs links this as well. The clang plugin
# cannot, because the clang that loads it has no sanitizer runtime.
add_library(backhaul-sanitize INTERFACE)
if(BACKHAUL_SANITIZE)
  target_compile_options(backhaul-sanitize INTERFACE
    -fsanitize=${BACKHAUL_SANITIZE} -fno-sanitize=vptr,function -fno-sanitize-recover=all
    -fno-omit-frame-pointer -gline-tables-only)
  target_link_options(backhaul-sanitize INTERFACE -fsanitize=${BACKHAUL_SANITIZE})
else()
  # A sanitized library must leave the sanitizer's symbols undefined, so only
  # plain builds reject undefined symbols.
  target_link_options(backhaul-sanitize INTERFACE LINKER:-z,defs)
endif()
