# find_package(Backhaul) defines one target to link, Backhaul::Backhaul. It gives
#
#   OpenMP code, compiled by clang 19 or 22 or flang 22: reverse offload and the runtime
#   CUDA and all other code:                             <backhaul.h> and the runtime
#
# The project itself passes -fopenmp and the device, to both compile and link.

if(TARGET Backhaul::Backhaul)
  return()
endif()
if(CMAKE_VERSION VERSION_LESS 3.25)
  set(Backhaul_FOUND FALSE)
  set(Backhaul_NOT_FOUND_MESSAGE "Backhaul's package needs CMake 3.25 or later")
  return()
endif()

# Gives the target the configuration files of that language's compiler, if it has some.
function(_backhaul_configure runtime language compiler_id file link_file)
  if(NOT CMAKE_${language}_COMPILER_ID STREQUAL compiler_id)
    return()
  endif()
  string(REGEX MATCH "^[0-9]+" version "${CMAKE_${language}_COMPILER_VERSION}")
  set(folder "${runtime}")
  if(NOT version EQUAL 19)
    string(APPEND folder /llvm-${version})
  endif()
  if(NOT EXISTS "${folder}/${file}")
    if(NOT Backhaul_FIND_QUIETLY)
      message(WARNING "This Backhaul has no plugin for ${compiler_id} ${version}, so "
        "${language} code gets <backhaul.h> alone; `backhaul info` lists the plugins")
    endif()
    return()
  endif()
  target_compile_options(Backhaul::Backhaul INTERFACE
    "$<$<COMPILE_LANGUAGE:${language}>:--config=${folder}/${file}>")
  target_link_options(Backhaul::Backhaul INTERFACE
    "$<$<LINK_LANGUAGE:${language}>:--config=${folder}/${file};--config=${folder}/${link_file}>")
  # libomp finds the devices only in a library that is loaded after it.
  target_link_libraries(Backhaul::Backhaul INTERFACE
    "$<$<LINK_LANGUAGE:${language}>:${runtime}/libomp.so.5>")
endfunction()

function(_backhaul_add_target)
  file(REAL_PATH "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../backhaul" folder)
  add_library(Backhaul::Backhaul INTERFACE IMPORTED)
  _backhaul_configure("${folder}" C Clang clang.cfg link.cfg)
  _backhaul_configure("${folder}" CXX Clang clang.cfg link.cfg)
  _backhaul_configure("${folder}" Fortran LLVMFlang flang.cfg flang-link.cfg)
  target_include_directories(Backhaul::Backhaul INTERFACE "${folder}/include")
  target_link_libraries(Backhaul::Backhaul INTERFACE "${folder}/libbackhaul.so.0")
endfunction()
_backhaul_add_target()
