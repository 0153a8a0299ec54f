# Builds backhaul-link for each release of clang, into the folder that link.cfg
# names with -B. The subfolder gpu/ is for the clang that links the GPU's image.

foreach(version IN LISTS BACKHAUL_CLANG_VERSIONS)
  set(target backhaul-link${BACKHAUL_CLANG${version}_SUFFIX})
  set(root ${BACKHAUL_CLANG${version}_ROOT})
  set(folder ${PROJECT_BINARY_DIR}/${BACKHAUL_CLANG${version}_FOLDER}/link)
  set(destination ${BACKHAUL_CLANG${version}_FOLDER}/link)

  add_executable(${target}
    Assembler.cpp
    Copies.cpp
    DeviceObjects.cpp
    GPULink.cpp
    Main.cpp
    ProgramLink.cpp
    Runtimes.cpp
    Symbols.cpp
    Tools.cpp)
  target_include_directories(${target} SYSTEM PRIVATE ${root}/include)
  target_link_libraries(${target} PRIVATE backhaul-flags)
  backhaul_link_llvm_statically(${target} ${version} object demangle)
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ON
    UNITY_BUILD_BATCH_SIZE 0
    OUTPUT_NAME backhaul-link
    RUNTIME_OUTPUT_DIRECTORY ${folder})
  # A link loads the passes, so whatever needs the compiler needs all three.
  add_dependencies(backhaul-clang-plugin${BACKHAUL_CLANG${version}_SUFFIX}
    ${target} backhaul-pass-plugin${BACKHAUL_CLANG${version}_SUFFIX})

  configure_file(ptxas.sh ${folder}/gpu/ptxas COPYONLY)
  file(CREATE_LINK backhaul-link ${folder}/clang-linker-wrapper SYMBOLIC)
  file(CREATE_LINK ../backhaul-link ${folder}/gpu/clang-nvlink-wrapper SYMBOLIC)
  install(TARGETS ${target} DESTINATION ${destination})
  install(FILES ${folder}/clang-linker-wrapper DESTINATION ${destination})
  install(DIRECTORY ${folder}/gpu DESTINATION ${destination} USE_SOURCE_PERMISSIONS)
endforeach()
