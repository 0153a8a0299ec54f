# The runtime is one library, so that a process has one set of devices however
# many of LLVM's names it asks for.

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

# nodelete: the runtime's threads and exit handlers outlive any dlclose.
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

add_library(backhaul-runtime SHARED)
target_link_libraries(backhaul-runtime PRIVATE
  backhaul-omptarget $<TARGET_NAME_IF_EXISTS:backhaul-liboffload> backhaul-plugins)
target_link_options(backhaul-runtime PRIVATE LINKER:-z,now LINKER:-Bsymbolic-functions)
backhaul_install_library(backhaul-runtime backhaul 0)

# Each of LLVM's names is an ELF filter: it lists the functions for the linker,
# and the loader binds them to the runtime.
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

  # For LD_PRELOAD, a name that no program's run path finds among LLVM's files.
  set(alias ${BACKHAUL_LIB_DIR}/preload-lib${name}.so.${version})
  file(CREATE_LINK lib${name}.so.${version} ${alias} SYMBOLIC)
  install(FILES ${alias} DESTINATION lib/backhaul)
endfunction()


backhaul_add_filter(omptarget omptarget 19.1 openmp/entry/exports-19.txt)
backhaul_add_filter(omptarget-22 omptarget 22.1 openmp/entry/exports-22.txt)
# -lomptarget means 19's, so this one has no name without a version.
set_target_properties(omptarget-22 PROPERTIES SUFFIX .so.22.1)
set_property(TARGET omptarget-22 PROPERTY SOVERSION)
if(TARGET backhaul-liboffload)
  backhaul_add_filter(LLVMOffload LLVMOffload 22.1 liboffload/exports.txt)
endif()
