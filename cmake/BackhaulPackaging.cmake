# What other builds find Backhaul by, and the Debian package. Every file finds the
# others from its own place, so an installed tree can be moved.

include(CMakePackageConfigHelpers)

set(cmake_folder ${PROJECT_BINARY_DIR}/lib/cmake/Backhaul)
configure_file(cmake/BackhaulConfig.cmake ${cmake_folder}/BackhaulConfig.cmake COPYONLY)
write_basic_package_version_file(${cmake_folder}/BackhaulConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${cmake_folder} DESTINATION lib/cmake)

foreach(name backhaul backhaul-openmp)
  configure_file(cmake/${name}.pc.in lib/pkgconfig/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/${name}.pc DESTINATION lib/pkgconfig)
endforeach()

set(manual share/doc/backhaul)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE cmake/copyright
  DESTINATION ${manual})
install(DIRECTORY docs DESTINATION ${manual})
# That list builds the examples within Backhaul's own tree.
install(DIRECTORY examples DESTINATION ${manual} REGEX "/examples/CMakeLists.txt$" EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_NAME backhaul)
set(CPACK_PACKAGE_DESCRIPTION "\
Backhaul takes the place of LLVM's libomptarget and liboffload for the programs
that ask for it, and gives unmodified clang reverse offload. Its libraries are
outside the loader's search path, so installing it changes no other program.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "none (local build)" CACHE STRING
  "Who answers for the .deb, as NAME <ADDRESS>")

# dpkg-shlibdeps would make the optional parts' libraries required too.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libc6 (>= 2.36), libgcc-s1, libstdc++6 (>= 12), libomp5-19, clang-19, clang-tools-19, libomp-19-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libllvm19)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.25), pkgconf")
if(22 IN_LIST BACKHAUL_CLANG_VERSIONS)
  string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", clang-22, clang-tools-22, llvm-22, flang-22")
endif()
include(CPack)
