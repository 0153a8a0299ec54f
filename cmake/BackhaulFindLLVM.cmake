# Finds the LLVM releases of BackhaulReleases.cmake on this machine, and writes
# Toolchains.h. Only the default release is required. The variable for an
# optional part is false if the part is missing.

find_package(LLVM ${BACKHAUL_LLVM${BACKHAUL_DEFAULT_RELEASE}_SOVERSION} REQUIRED CONFIG
  HINTS /usr/lib/llvm-${BACKHAUL_DEFAULT_RELEASE})
find_program(BACKHAUL_CLANG clang HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED NO_DEFAULT_PATH)
find_library(BACKHAUL_LIBOMP omp HINTS ${LLVM_LIBRARY_DIR} REQUIRED NO_DEFAULT_PATH)

set(BACKHAUL_UNPACKED ${PROJECT_BINARY_DIR}/unpacked CACHE PATH
  "Where Debian packages that conflict with libomp-${BACKHAUL_DEFAULT_RELEASE}-dev are unpacked")

function(backhaul_find_folder variable release folder file)
  set(prefix usr/lib/llvm-${release}/${folder})
  find_path(${variable} ${file} PATHS ${BACKHAUL_UNPACKED}/${prefix} /${prefix} NO_DEFAULT_PATH)
endfunction()

# Finds a release's clang, its <omp.h>, and LLVM's own libomptarget, with which
# the tests and benchmarks compare Backhaul.
function(backhaul_find_stock release soversion)
  find_program(BACKHAUL_CLANG${release} clang-${release})
  backhaul_find_folder(BACKHAUL_OMP${release}_INCLUDE_DIR ${release}
    lib/clang/${release}/include omp.h)
  backhaul_find_folder(BACKHAUL_STOCK${release}_LIB_DIR ${release} lib libomptarget.so.${soversion})
endfunction()

# LLVM 16 has no row, because it keeps its own libomptarget and loads api/llvm16.
backhaul_find_stock(16 16)

# Each release has an installation prefix (ROOT), a folder for the files that
# Backhaul builds for it (FOLDER), and a suffix for its targets and wrappers.
# BACKHAUL_CLANG_VERSIONS lists the releases for which the plugin can be built.
foreach(release IN LISTS BACKHAUL_RELEASES)
  set(root "")
  set(subfolder "")
  if(release EQUAL BACKHAUL_DEFAULT_RELEASE)
    set(root ${LLVM_INSTALL_PREFIX})
    list(APPEND BACKHAUL_CLANG_VERSIONS ${release})
  else()
    set(subfolder llvm-${release}/)
    set(BACKHAUL_CLANG${release}_SUFFIX -${release})
    backhaul_find_stock(${release} ${BACKHAUL_LLVM${release}_SOVERSION})
    if(BACKHAUL_CLANG${release})
      file(REAL_PATH ${BACKHAUL_CLANG${release}} clang)
      get_filename_component(root ${clang}/../.. ABSOLUTE)
    endif()
    if(root AND release IN_LIST BACKHAUL_CLANG_RELEASE AND BACKHAUL_OMP${release}_INCLUDE_DIR
       AND EXISTS ${root}/include/clang/Sema/Sema.h AND EXISTS ${root}/include/llvm/IR/Module.h)
      list(APPEND BACKHAUL_CLANG_VERSIONS ${release})
    endif()
  endif()
  set(BACKHAUL_CLANG${release}_ROOT ${root})
  string(REGEX REPLACE "/$" "" BACKHAUL_CLANG${release}_FOLDER lib/backhaul/${subfolder})

  string(APPEND runtime_rows " Row(\"${release}\", \"${BACKHAUL_LLVM${release}_SOVERSION}\")")
  if(release IN_LIST BACKHAUL_CLANG_RELEASE)
    string(APPEND clang_rows " Row(\"${release}\", \"${subfolder}\")")
  endif()
  if(release EQUAL BACKHAUL_FLANG_RELEASE)
    set(flang_subfolder ${subfolder})
  endif()
endforeach()

set(BACKHAUL_LIBOFFLOAD_SOVERSION ${BACKHAUL_LLVM${BACKHAUL_LIBOFFLOAD_RELEASE}_SOVERSION})
backhaul_find_folder(BACKHAUL_OFFLOAD_INCLUDE_DIR ${BACKHAUL_LIBOFFLOAD_RELEASE}
  include offload/OffloadAPI.h)
if(BACKHAUL_FLANG_RELEASE IN_LIST BACKHAUL_CLANG_VERSIONS)
  find_program(BACKHAUL_FLANG flang-${BACKHAUL_FLANG_RELEASE})
endif()

configure_file(cmake/Toolchains.h.in generated/Toolchains.h @ONLY)
