# Finds the LLVM releases of BackhaulReleases.cmake on this machine, and writes
# Toolchains.h. Only the default release is required. The variable for an
# optional part is false if the part is missing.
#
# A release is known by its clang, which may be in any installation prefix. CMake
# looks for clang-N in PATH, and -DBACKHAUL_CLANG<N>=PREFIX/bin/clang names another.

# Sets BACKHAUL_CLANG<release>_ROOT to the release's installation prefix, or to "".
function(backhaul_find_clang release)
  find_program(BACKHAUL_CLANG${release} clang-${release})
  set(clang ${BACKHAUL_CLANG${release}})
  set(root "")
  if(clang)
    execute_process(COMMAND ${clang} -dumpversion OUTPUT_VARIABLE version
      OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(NOT version MATCHES "^${release}\\.")
      message(FATAL_ERROR "Backhaul: BACKHAUL_CLANG${release} must name clang ${release}, but "
        "'${clang} -dumpversion' prints '${version}'")
    endif()
    file(REAL_PATH ${clang} clang)
    get_filename_component(root ${clang}/../.. ABSOLUTE)
  endif()
  set(BACKHAUL_CLANG${release}_ROOT "${root}" PARENT_SCOPE)
endfunction()

set(BACKHAUL_UNPACKED ${PROJECT_BINARY_DIR}/unpacked CACHE PATH
  "Where Debian packages that conflict with libomp-${BACKHAUL_DEFAULT_RELEASE}-dev are unpacked")

# The folders of a prefix in which LLVM's builds put their libraries.
set(BACKHAUL_LIBRARY_FOLDERS lib lib64 lib/x86_64-unknown-linux-gnu lib/x86_64-pc-linux-gnu)

# backhaul_find_folder(VARIABLE RELEASE FILE FOLDER...) finds the folder that has FILE,
# in the release's prefix or in the packages that are unpacked for it.
function(backhaul_find_folder variable release file)
  set(prefixes ${BACKHAUL_CLANG${release}_ROOT})
  if(prefixes STREQUAL "/usr/lib/llvm-${release}")
    list(APPEND prefixes ${BACKHAUL_UNPACKED}${prefixes})
  endif()
  find_path(${variable} ${file} PATHS ${prefixes} PATH_SUFFIXES ${ARGN} NO_DEFAULT_PATH)
endfunction()

# Finds a release's clang, its <omp.h> and its libomp, and also LLVM's own
# libomptarget, with which the tests and benchmarks compare Backhaul.
macro(backhaul_find_release release soversion)
  backhaul_find_clang(${release})
  backhaul_find_folder(BACKHAUL_OMP${release}_INCLUDE_DIR ${release} omp.h
    lib/clang/${release}/include lib64/clang/${release}/include include)
  backhaul_find_folder(BACKHAUL_STOCK${release}_LIB_DIR ${release} libomptarget.so.${soversion}
    ${BACKHAUL_LIBRARY_FOLDERS})
  find_library(BACKHAUL_LIBOMP${release} omp PATHS ${BACKHAUL_CLANG${release}_ROOT}
    PATH_SUFFIXES ${BACKHAUL_LIBRARY_FOLDERS} NO_DEFAULT_PATH)
endmacro()

# LLVM 16 has no row, because it keeps its own libomptarget and loads api/llvm16.
backhaul_find_release(16 16)

# Each release has a folder for the files that Backhaul builds for it (FOLDER), and a
# suffix for its targets and wrappers. BACKHAUL_CLANG_VERSIONS lists the releases for
# which the plugin can be built.
foreach(release IN LISTS BACKHAUL_RELEASES)
  backhaul_find_release(${release} ${BACKHAUL_LLVM${release}_SOVERSION})
  set(root ${BACKHAUL_CLANG${release}_ROOT})
  set(subfolder "")
  if(NOT release EQUAL BACKHAUL_DEFAULT_RELEASE)
    set(subfolder llvm-${release}/)
    set(BACKHAUL_CLANG${release}_SUFFIX -${release})
  endif()
  string(REGEX REPLACE "/$" "" BACKHAUL_CLANG${release}_FOLDER lib/backhaul/${subfolder})

  string(APPEND runtime_rows " Row(\"${release}\", \"${BACKHAUL_LLVM${release}_SOVERSION}\")")
  if(release IN_LIST BACKHAUL_CLANG_RELEASE)
    string(APPEND clang_rows " Row(\"${release}\", \"${subfolder}\")")
    if(root AND BACKHAUL_OMP${release}_INCLUDE_DIR
       AND EXISTS ${root}/include/clang/Sema/Sema.h AND EXISTS ${root}/include/llvm/IR/Module.h)
      list(APPEND BACKHAUL_CLANG_VERSIONS ${release})
    elseif(root)
      message(NOTICE "Backhaul: ${root} lacks the headers of clang, LLVM or OpenMP; "
        "leaving out the wrappers for clang ${release}")
    endif()
  endif()
  if(release EQUAL BACKHAUL_FLANG_RELEASE)
    set(flang_subfolder ${subfolder})
  endif()
endforeach()

set(default ${BACKHAUL_DEFAULT_RELEASE})
if(NOT default IN_LIST BACKHAUL_CLANG_VERSIONS OR NOT BACKHAUL_LIBOMP${default})
  message(FATAL_ERROR "Backhaul needs clang ${default}, with its headers and its libomp. Run "
    "utils/demo on Debian, or see docs/clusters.md.")
endif()
find_package(LLVM ${BACKHAUL_LLVM${default}_SOVERSION} REQUIRED CONFIG
  HINTS ${BACKHAUL_CLANG${default}_ROOT})
set(BACKHAUL_CLANG ${BACKHAUL_CLANG${default}_ROOT}/bin/clang)
# Debian's libomp is libomp.so.5, and that of other builds is libomp.so.
file(REAL_PATH ${BACKHAUL_LIBOMP${default}} BACKHAUL_LIBOMP)
cmake_path(GET BACKHAUL_LIBOMP FILENAME BACKHAUL_LIBOMP_NAME)

set(BACKHAUL_LIBOFFLOAD_SOVERSION ${BACKHAUL_LLVM${BACKHAUL_LIBOFFLOAD_RELEASE}_SOVERSION})
backhaul_find_folder(BACKHAUL_OFFLOAD_INCLUDE_DIR ${BACKHAUL_LIBOFFLOAD_RELEASE}
  offload/OffloadAPI.h include)
if(BACKHAUL_FLANG_RELEASE IN_LIST BACKHAUL_CLANG_VERSIONS)
  find_program(BACKHAUL_FLANG flang PATHS ${BACKHAUL_CLANG${BACKHAUL_FLANG_RELEASE}_ROOT}/bin
    NO_DEFAULT_PATH)
endif()

configure_file(cmake/Toolchains.h.in generated/Toolchains.h @ONLY)
