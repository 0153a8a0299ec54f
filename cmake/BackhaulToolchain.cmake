# Finds LLVM and CUDA, and sets the options and folders that every part shares.

find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
find_program(BACKHAUL_CLANG clang HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED NO_DEFAULT_PATH)
find_program(BACKHAUL_CLANGXX clang++ HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED NO_DEFAULT_PATH)
find_library(BACKHAUL_LIBOMP omp HINTS ${LLVM_LIBRARY_DIR} REQUIRED NO_DEFAULT_PATH)
find_package(Threads REQUIRED)

find_package(CUDAToolkit 12 QUIET)
set(BACKHAUL_NVPTX ${CUDAToolkit_FOUND})
if(BACKHAUL_NVPTX)
  message(STATUS "Backhaul: CUDA Toolkit ${CUDAToolkit_VERSION}; building the NVPTX and CPU devices")
else()
  message(NOTICE "Backhaul: no CUDA Toolkit 12 or 13 found; building the CPU device alone")
endif()

# The build tree has the shape of an installation.
set(BACKHAUL_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(BACKHAUL_LIB_DIR ${PROJECT_BINARY_DIR}/lib/backhaul)
set(BACKHAUL_INCLUDE_DIR ${BACKHAUL_LIB_DIR}/include)
file(MAKE_DIRECTORY ${BACKHAUL_BIN_DIR} ${BACKHAUL_INCLUDE_DIR})

# Each clang that gets wrappers has a folder for its plugin, client and
# configuration, and a suffix for its targets and wrappers.
set(BACKHAUL_CLANG_VERSIONS 19)
set(BACKHAUL_CLANG19_ROOT ${LLVM_INSTALL_PREFIX})
set(BACKHAUL_CLANG19_FOLDER lib/backhaul)
set(BACKHAUL_CLANG19_SUFFIX "")

include(BackhaulInterfaces)
if(BACKHAUL_CLANG22 AND BACKHAUL_OMP22_INCLUDE_DIR)
  file(REAL_PATH ${BACKHAUL_CLANG22} BACKHAUL_CLANG22_ROOT)
  cmake_path(GET BACKHAUL_CLANG22_ROOT PARENT_PATH BACKHAUL_CLANG22_ROOT)
  cmake_path(GET BACKHAUL_CLANG22_ROOT PARENT_PATH BACKHAUL_CLANG22_ROOT)
  if(EXISTS ${BACKHAUL_CLANG22_ROOT}/include/clang/Sema/Sema.h
     AND EXISTS ${BACKHAUL_CLANG22_ROOT}/include/llvm/IR/Module.h)
    list(APPEND BACKHAUL_CLANG_VERSIONS 22)
    set(BACKHAUL_CLANG22_FOLDER lib/backhaul/llvm-22)
    set(BACKHAUL_CLANG22_SUFFIX -22)
    set(BACKHAUL_FORTRAN ${BACKHAUL_FLANG22})
  endif()
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(BACKHAUL_WERROR "Treat warnings as errors" OFF)
set(BACKHAUL_SANITIZE "" CACHE STRING "Value of -fsanitize= for the runtime and its tests")

# Includes are written from the top of the tree.
add_library(backhaul-flags INTERFACE)
target_include_directories(backhaul-flags INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(backhaul-flags INTERFACE
  -Wall -Wextra -ffunction-sections -fdata-sections $<$<BOOL:${BACKHAUL_WERROR}>:-Werror>)
target_link_options(backhaul-flags INTERFACE LINKER:--gc-sections LINKER:--as-needed)

# Every C++ target links this, but for the clang plugins, which choose their LLVM.
add_library(backhaul-options INTERFACE)
target_link_libraries(backhaul-options INTERFACE backhaul-flags)
target_include_directories(backhaul-options SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

# Code that runs inside users' programs links this as well. The clang plugin
# does not: clang itself carries no sanitizer.
add_library(backhaul-sanitize INTERFACE)
if(BACKHAUL_SANITIZE)
  target_compile_options(backhaul-sanitize INTERFACE
    -fsanitize=${BACKHAUL_SANITIZE} -fno-sanitize=vptr,function -fno-sanitize-recover=all
    -fno-omit-frame-pointer -gline-tables-only)
  target_link_options(backhaul-sanitize INTERFACE -fsanitize=${BACKHAUL_SANITIZE})
else()
  # A sanitizer's own symbols come from the program.
  target_link_options(backhaul-sanitize INTERFACE LINKER:-z,defs)
endif()
