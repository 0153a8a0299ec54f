# backhaul_add_device_bitcode(NAME SOURCE...) compiles the sources as one unit into
# NAME.bc, once for each release of clang. The plugin links that file into GPU code.
# One file serves every GPU from sm_70.
function(backhaul_add_device_bitcode name)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n"
    OUTPUT_VARIABLE includes)
  string(JOIN "" includes ${includes})
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${includes}")

  foreach(version IN LISTS BACKHAUL_CLANG_VERSIONS)
    set(folder ${BACKHAUL_CLANG${version}_FOLDER})
    set(bitcode ${PROJECT_BINARY_DIR}/${folder}/${name}.bc)
    set(depfile ${CMAKE_CURRENT_BINARY_DIR}/${name}-${version}.d)
    # The runtime reads users' values as plain words, so it cannot follow the
    # rules of type-based aliasing.
    add_custom_command(OUTPUT ${bitcode}
      COMMAND ${BACKHAUL_CLANG${version}_ROOT}/bin/clang++ ${BACKHAUL_NVPTX_BITCODE_FLAGS}
              -std=c++20 -O2 -fno-exceptions -fno-strict-aliasing
              -Wall -Wextra $<$<BOOL:${BACKHAUL_WERROR}>:-Werror>
              -I${PROJECT_SOURCE_DIR} -MD -MF ${depfile} -emit-llvm -c ${unit} -o ${bitcode}
      DEPENDS ${unit}
      DEPFILE ${depfile}
      COMMAND_EXPAND_LISTS VERBATIM)
    install(FILES ${bitcode} DESTINATION ${folder})
    list(APPEND bitcodes ${bitcode})
  endforeach()
  add_custom_target(${name} ALL DEPENDS ${bitcodes})
endfunction()

add_subdirectory(flang)
add_subdirectory(gpu)
add_subdirectory(libc)
