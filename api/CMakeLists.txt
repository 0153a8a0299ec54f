# The runtime is a single library, so a process has one set of devices even if it
# links several releases of libomptarget, or liboffload as well.

add_library(backhaul-plugins STATIC Plugins.cpp)
target_link_libraries(backhaul-plugins PUBLIC
  backhaul-plugin-host $<TARGET_NAME_IF_EXISTS:backhaul-plugin-nvptx>)

add_custom_target(backhaul-libraries)

add_subdirectory(openmp)
if(BACKHAUL_OFFLOAD_INCLUDE_DIR)
  add_subdirectory(liboffload)
endif()
if(BACKHAUL_NVPTX)
  add_subdirectory(llvm16)
  add_dependencies(backhaul-libraries backhaul-rtl)
endif()

# The libraries are linked with -z nodelete, because the runtime's threads and exit
# handlers still need its code after a dlclose.
function(backhaul_install_library target name version)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name}
    SOVERSION ${version}
    LIBRARY_OUTPUT_DIRECTORY ${BACKHAUL_LIB_DIR}
    INSTALL_RPATH $ORIGIN
    BUILD_WITH_INSTALL_RPATH ON
    LINK_DEPENDS ${exports})
  install(TARGETS ${target} LIBRARY DESTINATION lib/backhaul)
endfunction()

add_library(backhaul-runtime SHARED openmp/LibompImports.cpp openmp/LibompOverrides.cpp)
target_link_libraries(backhaul-runtime PRIVATE
  backhaul-omptarget $<TARGET_NAME_IF_EXISTS:backhaul-liboffload> backhaul-plugins)
target_link_options(backhaul-runtime PRIVATE LINKER:-z,now LINKER:-Bsymbolic-functions)
backhaul_install_library(backhaul-runtime backhaul 0)

# Adds a library under one of LLVM's names, as an ELF filter. It defines the listed
# functions only for the static linker; the dynamic loader binds them to the runtime.
function(backhaul_add_filter target name version list)
  file(STRINGS ${list} functions)
  list(TRANSFORM functions REPLACE ".+" "void \\0(void) { __builtin_trap(); }\n")
  string(REPLACE "\n;" "\n" source "${functions}")
  file(CONFIGURE OUTPUT ${target}.c CONTENT "${source}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})

  add_library(${target} SHARED ${CMAKE_CURRENT_BINARY_DIR}/${target}.c)
  target_link_options(${target} PRIVATE
    LINKER:--filter=$<TARGET_SONAME_FILE_NAME:backhaul-runtime>)
  add_dependencies(${target} backhaul-runtime)
  add_dependencies(backhaul-libraries ${target})
  backhaul_install_library(${target} ${name} ${version})

  # `backhaul run` preloads this alias. If it had to preload the plain name without
  # a path, the program's run path could lead to LLVM's library instead.
  set(alias ${BACKHAUL_LIB_DIR}/preload-lib${name}.so.${version})
  file(CREATE_LINK lib${name}.so.${version} ${alias} SYMBOLIC)
  install(FILES ${alias} DESTINATION lib/backhaul)
endfunction()

foreach(release IN LISTS BACKHAUL_RELEASES)
  set(target omptarget${BACKHAUL_CLANG${release}_SUFFIX})
  set(version ${BACKHAUL_LLVM${release}_SOVERSION})
  backhaul_add_filter(${target} omptarget ${version} openmp/entry/${BACKHAUL_LLVM${release}_EXPORTS})
  # Only the default release gets the link libomptarget.so, which -lomptarget finds.
  if(NOT release EQUAL BACKHAUL_DEFAULT_RELEASE)
    set_target_properties(${target} PROPERTIES SUFFIX .so.${version})
    set_property(TARGET ${target} PROPERTY SOVERSION)
  endif()
endforeach()
if(TARGET backhaul-liboffload)
  backhaul_add_filter(LLVMOffload LLVMOffload ${BACKHAUL_LIBOFFLOAD_SOVERSION} liboffload/exports.txt)
endif()
