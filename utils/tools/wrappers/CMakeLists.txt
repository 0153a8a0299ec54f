# The compilers' configuration files, and the wrappers that use them. The
# templates read the variables that are set for each version below.

function(backhaul_add_configuration file)
  configure_file(${file}.in ${PROJECT_BINARY_DIR}/${folder}/${file} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${folder}/${file} DESTINATION ${folder})
endfunction()

function(backhaul_add_link name destination)
  file(CREATE_LINK ${destination} ${PROJECT_BINARY_DIR}/${folder}/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${folder}/${name} DESTINATION ${folder})
endfunction()

# The last two arguments appear in the wrapper's help.
function(backhaul_add_wrapper name driver compile_cfg link_cfg variable extension)
  set(compiler ${BACKHAUL_CLANG${version}_ROOT}/bin/${driver})
  configure_file(compiler.sh.in ${BACKHAUL_BIN_DIR}/${name} @ONLY)
  install(PROGRAMS ${BACKHAUL_BIN_DIR}/${name} DESTINATION bin)
endfunction()

function(backhaul_add_clang)
  foreach(file backhaul.cfg clang.cfg link.cfg)
    backhaul_add_configuration(${file})
  endforeach()
  set(suffix ${BACKHAUL_CLANG${version}_SUFFIX})
  backhaul_add_wrapper(backhaul-cc${suffix} clang clang.cfg link.cfg CC c)
  backhaul_add_wrapper(backhaul-c++${suffix} clang++ clang.cfg link.cfg CXX cpp)
endfunction()

set(version 19)
set(folder ${BACKHAUL_CLANG19_FOLDER})
set(runtime <CFGDIR>)
set(gpu_needs "GPU code needs the CUDA Toolkit.")
set(debian_options "# Debian's clang does not search its own folder for the NVPTX device runtime.
\"--libomptarget-nvptx-bc-path=${LLVM_LIBRARY_DIR}\"")
backhaul_add_clang()
# It has a folder of its own, as other compilers search the one with <backhaul.h>.
configure_file(omp.h ${PROJECT_BINARY_DIR}/${folder}/include/openmp/omp.h COPYONLY)
install(FILES omp.h DESTINATION ${folder}/include/openmp)
# One run path then serves both libraries, and never leads to LLVM's libomptarget.
backhaul_add_link(libomp.so.5 ${LLVM_LIBRARY_DIR}/libomp.so.5)

if(NOT 22 IN_LIST BACKHAUL_CLANG_VERSIONS)
  return()
endif()
set(version 22)
set(folder ${BACKHAUL_CLANG22_FOLDER})
set(runtime <CFGDIR>/..)
set(gpu_needs "GPU code needs a device runtime that Debian's LLVM 22 lacks.")
set(debian_options "# Debian's package with <omp.h> cannot be installed beside that of LLVM 19.
-isystem <CFGDIR>/include")
backhaul_add_clang()
backhaul_add_link(libomp.so ../libomp.so.5)
backhaul_add_link(libomptarget.so ../libomptarget.so.22.1)
foreach(header omp.h ompx.h omp-tools.h)
  set(copy ${PROJECT_BINARY_DIR}/${folder}/include/${header})
  configure_file(${BACKHAUL_OMP22_INCLUDE_DIR}/${header} ${copy} COPYONLY)
  install(FILES ${copy} DESTINATION ${folder}/include)
endforeach()

if(BACKHAUL_FORTRAN)
  backhaul_add_configuration(flang.cfg)
  backhaul_add_configuration(flang-link.cfg)
  backhaul_add_wrapper(backhaul-flang flang flang.cfg flang-link.cfg FC f90)
endif()
