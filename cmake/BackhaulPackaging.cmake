# Defines the CMake package, the pkg-config files, the Debian package and the archive.
# Installed files refer to each other by relative paths, so an installation can be moved.

include(CMakePackageConfigHelpers)

set(cmake_folder ${PROJECT_BINARY_DIR}/lib/cmake/Backhaul)
configure_file(cmake/BackhaulConfig.cmake.in ${cmake_folder}/BackhaulConfig.cmake @ONLY)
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
# examples/CMakeLists.txt works only as a part of Backhaul's own build.
install(DIRECTORY examples DESTINATION ${manual} REGEX "/examples/CMakeLists.txt$" EXCLUDE)

if(BACKHAUL_STANDALONE)
  set(CPACK_GENERATOR TGZ)
  cmake_path(GET PROJECT_BINARY_DIR PARENT_PATH CPACK_OUTPUT_FILE_PREFIX)
else()
  set(CPACK_GENERATOR DEB)
endif()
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

# The dependencies are listed here because dpkg-shlibdeps would also require the
# libraries that only optional parts need.
set(default ${BACKHAUL_DEFAULT_RELEASE})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36), libgcc-s1, libstdc++6 (>= 12), \
libllvm${default}, libomp5-${default}, clang-${default}, clang-tools-${default}, libomp-${default}-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libllvm${BACKHAUL_JIT_RELEASE})
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.25), pkgconf")
foreach(release IN LISTS BACKHAUL_CLANG_VERSIONS)
  if(NOT release EQUAL default)
    string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS
      ", clang-${release}, clang-tools-${release}, llvm-${release}, libllvm${release}")
  endif()
endforeach()
if(BACKHAUL_FLANG)
  string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", flang-${BACKHAUL_FLANG_RELEASE}")
endif()
include(CPack)
