# Writes test/run-tests and the site.json that it reads, and defines `check`.

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_path(BACKHAUL_LIT_DIR lit/main.py HINTS ${LLVM_INSTALL_PREFIX}/build/utils/lit REQUIRED)
set(BACKHAUL_TEST_COMPILERS ${PROJECT_BINARY_DIR} CACHE PATH
  "The build tree that compiles test programs; a sanitized build can borrow a plain one")

set(BACKHAUL_TEST_GLIBC "" CACHE PATH
  "A folder with another glibc, libgcc and libstdc++, under whose loader the tests run")

# The MPI tests pass options that only Open MPI has.
find_program(BACKHAUL_MPIRUN mpirun.openmpi)
find_program(BACKHAUL_MPICC mpicc.openmpi)
if(BACKHAUL_MPIRUN AND BACKHAUL_MPICC)
  execute_process(COMMAND ${BACKHAUL_MPICC} --showme:compile COMMAND_ERROR_IS_FATAL ANY
    OUTPUT_VARIABLE mpi_compile_flags OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND ${BACKHAUL_MPICC} --showme:link COMMAND_ERROR_IS_FATAL ANY
    OUTPUT_VARIABLE mpi_link_flags OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(mpirun ${BACKHAUL_MPIRUN})
  set(mpi_flags "${mpi_compile_flags} ${mpi_link_flags}")
endif()

if(BACKHAUL_NVPTX)
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH cuda_root)
else()
  set(CUDAToolkit_NVCC_EXECUTABLE "")
endif()

# site.json describes each further release of clang, besides the default one.
foreach(release IN LISTS BACKHAUL_RELEASES)
  if(release EQUAL BACKHAUL_DEFAULT_RELEASE)
    continue()
  endif()
  set(bin "")
  set(has_wrappers false)
  if(release IN_LIST BACKHAUL_CLANG_RELEASE)
    set(has_wrappers true)
  endif()
  if(release IN_LIST BACKHAUL_CLANG_VERSIONS OR (NOT has_wrappers AND BACKHAUL_LIBOMP${release}))
    set(bin ${BACKHAUL_CLANG${release}_ROOT}/bin)
  endif()
  list(APPEND clangs "\"${release}\": {\"bin\": \"${bin}\", \"has_wrappers\": ${has_wrappers}, \
\"omp_include\": \"${BACKHAUL_OMP${release}_INCLUDE_DIR}\", \
\"stock_lib\": \"${BACKHAUL_STOCK${release}_LIB_DIR}\"}")
endforeach()
list(JOIN clangs ",\n    " clangs)

# Test programs are compiled without a sanitizer. The harness adds the sanitizer's
# runtime to them afterwards, so a sanitized build can reuse a plain build's programs.
if(BACKHAUL_SANITIZE)
  if(BACKHAUL_SANITIZE MATCHES "thread")
    set(sanitizer tsan)
  elseif(BACKHAUL_SANITIZE MATCHES "address")
    set(sanitizer asan)
  else()
    set(sanitizer ubsan_standalone)
  endif()
  execute_process(COMMAND ${BACKHAUL_CLANG} -print-file-name=libclang_rt.${sanitizer}-x86_64.so
    OUTPUT_VARIABLE sanitizer_library OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()

# The path of a part that was not found is empty in site.json.
file(READ site.json.in site)
string(CONFIGURE "${site}" site @ONLY)
string(REGEX REPLACE "[A-Z0-9_]+-NOTFOUND" "" site "${site}")
file(CONFIGURE OUTPUT site.json CONTENT "${site}" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS site.json.in)
configure_file(run-tests.in run-tests @ONLY)

# Makes a target depend on all that a folder and its subfolders build by default.
function(backhaul_depend_on_folder dependent folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(optional ${target} EXCLUDE_FROM_ALL)
    if(NOT optional)
      add_dependencies(${dependent} ${target})
    endif()
  endforeach()
  get_directory_property(subfolders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    backhaul_depend_on_folder(${dependent} ${subfolder})
  endforeach()
endfunction()

# Most of the time for these files would go into reading the same headers again.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
add_subdirectory(cuda-double)
add_subdirectory(unit)

# The targets that the tests need if BACKHAUL_TEST_COMPILERS names another build.
add_custom_target(runtime-tests)
add_dependencies(runtime-tests backhaul-libraries backhaul)
backhaul_depend_on_folder(runtime-tests ${CMAKE_CURRENT_SOURCE_DIR})
# The JIT is a compiler in a process of its own, and is never sanitized, so it is borrowed too.
if(BACKHAUL_SANITIZE AND NOT BACKHAUL_TEST_COMPILERS STREQUAL PROJECT_BINARY_DIR)
  foreach(file backhaul-jit libbackhaul-jit.so)
    file(CREATE_LINK ${BACKHAUL_TEST_COMPILERS}/lib/backhaul/${file} ${BACKHAUL_LIB_DIR}/${file}
      SYMBOLIC)
  endforeach()
else()
  add_dependencies(runtime-tests backhaul-jit-worker)
endif()

add_custom_target(check COMMAND ${CMAKE_CURRENT_BINARY_DIR}/run-tests USES_TERMINAL VERBATIM)
backhaul_depend_on_folder(check ${PROJECT_SOURCE_DIR})

# All that the lit tests need, which leaves out the unit tests.
add_custom_target(lit-test-depends)
get_directory_property(folders DIRECTORY ${PROJECT_SOURCE_DIR} SUBDIRECTORIES)
list(REMOVE_ITEM folders ${CMAKE_CURRENT_SOURCE_DIR})
foreach(folder ${folders} ${CMAKE_CURRENT_SOURCE_DIR}/cuda-double)
  backhaul_depend_on_folder(lit-test-depends ${folder})
endforeach()
