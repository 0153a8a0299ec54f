# Generates the configuration files and wrappers for each release of clang. The
# functions and the templates read the variables that the loop at the end sets.

function(backhaul_add_configuration file)
  configure_file(${file}.in ${PROJECT_BINARY_DIR}/${folder}/${file} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${folder}/${file} DESTINATION ${folder})
endfunction()

function(backhaul_add_link name destination)
  file(CREATE_LINK ${destination} ${PROJECT_BINARY_DIR}/${folder}/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${folder}/${name} DESTINATION ${folder})
endfunction()

# `variable` and `extension`, such as CC and c, appear in the wrapper's help text.
function(backhaul_add_wrapper name driver compile_cfg link_cfg variable extension)
  set(compiler "")
  if(NOT BACKHAUL_STANDALONE)
    set(compiler ${BACKHAUL_CLANG${version}_ROOT}/bin/${driver})
  endif()
  configure_file(compiler.sh.in ${BACKHAUL_BIN_DIR}/${name} @ONLY)
  install(PROGRAMS ${BACKHAUL_BIN_DIR}/${name} DESTINATION bin)
endfunction()

function(backhaul_add_header source subfolder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}/${subfolder})
  configure_file(${source} ${PROJECT_BINARY_DIR}/${folder}/${subfolder} COPYONLY)
  install(FILES ${source} DESTINATION ${folder}/${subfolder})
endfunction()

# With a copy of the release's libomp here, programs need no run path to the folder
# of LLVM's libomptarget.
macro(backhaul_add_libomp)
  file(REAL_PATH ${BACKHAUL_LIBOMP${version}} libomp)
  cmake_path(GET libomp FILENAME name)
  file(REMOVE ${PROJECT_BINARY_DIR}/${folder}/${name})
  configure_file(${libomp} ${PROJECT_BINARY_DIR}/${folder}/${name} COPYONLY)
  install(FILES ${libomp} DESTINATION ${folder})
  if(NOT version EQUAL BACKHAUL_DEFAULT_RELEASE)
    set(own_run_path "-rpath <CFGDIR>")
    if(NOT name STREQUAL "libomp.so")
      backhaul_add_link(libomp.so ${name})
    endif()
  endif()
endmacro()

# Debian can install only one release's libomp and <omp.h>. Any other release uses the
# default release's libomp, with a copy of its own headers.
macro(backhaul_borrow_libomp)
  foreach(header omp.h ompx.h omp-tools.h)
    backhaul_add_header(${BACKHAUL_OMP${version}_INCLUDE_DIR}/${header} include)
  endforeach()
  backhaul_add_link(libomp.so ../${BACKHAUL_LIBOMP_NAME})
  set(own_options "# This clang has neither <omp.h> nor libomp, so it uses libomp \
${BACKHAUL_DEFAULT_RELEASE}.\n-isystem <CFGDIR>/include\n-D__BACKHAUL_BORROWED_LIBOMP__")
endmacro()

# Clang insists on linking LLVM's device runtime, as bitcode when it compiles and as
# an archive when it links. These empty files take its place. They have a folder of
# their own, because programs that plain clang compiles also search lib/backhaul.
function(backhaul_add_empty_runtime)
  set(empty ${PROJECT_BINARY_DIR}/${folder}/empty)
  foreach(archive libomptarget.devicertl.a libompdevice.a)
    file(CONFIGURE OUTPUT ${empty}/${archive} CONTENT "!<arch>\n")
  endforeach()
  install(DIRECTORY ${empty} DESTINATION ${folder})
  if(NOT version IN_LIST BACKHAUL_CLANG_VERSIONS)
    return()
  endif()
  execute_process(COMMAND ${BACKHAUL_CLANG${version}_ROOT}/bin/clang --target=nvptx64-nvidia-cuda
    -march=sm_70 -nogpulib -nogpuinc -Wno-unknown-cuda-version -fno-ident -emit-llvm
    -c -x c /dev/null -o ${empty}/runtime.bc COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Every release gets what plain clang needs to link a program if its installation has
# no libomptarget.
foreach(version IN LISTS BACKHAUL_RELEASES)
  set(folder ${BACKHAUL_CLANG${version}_FOLDER})
  backhaul_add_empty_runtime()
  if(NOT version EQUAL BACKHAUL_DEFAULT_RELEASE)
    backhaul_add_link(libomptarget.so ../libomptarget.so.${BACKHAUL_LLVM${version}_SOVERSION})
  endif()
endforeach()

foreach(version IN LISTS BACKHAUL_CLANG_VERSIONS)
  set(folder ${BACKHAUL_CLANG${version}_FOLDER})
  set(own_options "")
  set(own_run_path "")
  if(version EQUAL BACKHAUL_DEFAULT_RELEASE)
    set(runtime <CFGDIR>)
    # This <omp.h> has its own folder, because nvcc and GCC search the one with <backhaul.h>.
    backhaul_add_header(${CMAKE_CURRENT_SOURCE_DIR}/omp.h include/openmp)
  else()
    set(runtime <CFGDIR>/..)
  endif()
  if(BACKHAUL_LIBOMP${version})
    backhaul_add_libomp()
  else()
    backhaul_borrow_libomp()
  endif()

  set(gpu_needs "GPU code needs the CUDA Toolkit.")
  foreach(file backhaul.cfg clang.cfg link.cfg plugin.cfg)
    backhaul_add_configuration(${file})
  endforeach()
  set(suffix ${BACKHAUL_CLANG${version}_SUFFIX})
  backhaul_add_wrapper(backhaul-cc${suffix} clang plugin.cfg link.cfg CC c)
  backhaul_add_wrapper(backhaul-c++${suffix} clang++ plugin.cfg link.cfg CXX cpp)

  if(BACKHAUL_FLANG AND version EQUAL BACKHAUL_FLANG_RELEASE)
    configure_file(flang-fc1.sh ${PROJECT_BINARY_DIR}/${folder}/flang/flang COPYONLY)
    configure_file(${PROJECT_SOURCE_DIR}/compiler/link/ptxas.sh
      ${PROJECT_BINARY_DIR}/${folder}/flang/ptxas COPYONLY)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/${folder}/flang DESTINATION ${folder}
      USE_SOURCE_PERMISSIONS)
    backhaul_add_configuration(flang.cfg)
    backhaul_add_configuration(flang-link.cfg)
    backhaul_add_wrapper(backhaul-flang flang flang.cfg flang-link.cfg FC f90)
  endif()
endforeach()
