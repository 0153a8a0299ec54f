# Clang's and LLVM's headers take longer to parse than these files do, so each
# half of the plugin is compiled as one unit.
set(frontend
  Analysis.cpp
  BodyChecks.cpp
  BodyScope.cpp
  Carrier.cpp
  Clauses.cpp
  DeviceLowering.cpp
  Directives.cpp
  EnclosingMaps.cpp
  Frontend.cpp
  HostFeatures.cpp
  HostLowering.cpp
  ImplicitNames.cpp
  ListItems.cpp
  Mappers.cpp
  PendingFunctions.cpp
  RegionLowerer.cpp
  mends/Assignments.cpp
  mends/Disguises.cpp
  mends/Lastprivate.cpp
  mends/LatestValue.cpp
  mends/Mender.cpp
  mends/StaticVariables.cpp
  mends/StridedUpdate.cpp
  mends/TaskCopies.cpp)
set(passes
  ClientLinker.cpp
  DevicePass.cpp
  HostPass.cpp
  Passes.cpp
  Spmd.cpp
  mends/BackEndPass.cpp
  mends/DeviceNumbersPass.cpp
  mends/RefusalsPass.cpp
  mends/StaticVariablesPass.cpp
  mends/StridedUpdatePass.cpp
  mends/TaskCopiesPass.cpp)
set_source_files_properties(${frontend} PROPERTIES UNITY_GROUP frontend)
set_source_files_properties(${passes} PROPERTIES UNITY_GROUP passes)

# One file serves -fplugin= and -fpass-plugin=. It links nothing: the clang that
# loads it provides the symbols of clang and LLVM.
foreach(version IN LISTS BACKHAUL_CLANG_VERSIONS)
  set(plugin backhaul-clang-plugin${BACKHAUL_CLANG${version}_SUFFIX})
  add_library(${plugin} MODULE ${frontend} ${passes})
  target_link_libraries(${plugin} PRIVATE backhaul-flags ${CMAKE_DL_LIBS})
  target_include_directories(${plugin} SYSTEM PRIVATE ${BACKHAUL_CLANG${version}_ROOT}/include)
  set_target_properties(${plugin} PROPERTIES
    UNITY_BUILD ON
    UNITY_BUILD_MODE GROUP
    PREFIX ""
    OUTPUT_NAME clang-plugin
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${BACKHAUL_CLANG${version}_FOLDER})
  install(TARGETS ${plugin} LIBRARY DESTINATION ${BACKHAUL_CLANG${version}_FOLDER})
endforeach()
