# Clang's and LLVM's headers take longer to parse than these files do, so the
# front end and the passes are each compiled as one translation unit.
set(frontend
  frontend/Analysis.cpp
  frontend/BodyChecks.cpp
  frontend/BodyScope.cpp
  frontend/Carrier.cpp
  frontend/Clauses.cpp
  frontend/DeviceLowering.cpp
  frontend/Directives.cpp
  frontend/EnclosingMaps.cpp
  frontend/Frontend.cpp
  frontend/HostFeatures.cpp
  frontend/HostLowering.cpp
  frontend/ImplicitNames.cpp
  frontend/ListItems.cpp
  frontend/Mappers.cpp
  frontend/mends/Assignments.cpp
  frontend/mends/Disguises.cpp
  frontend/mends/Lastprivate.cpp
  frontend/mends/LatestValue.cpp
  frontend/mends/Mender.cpp
  frontend/mends/StaticVariables.cpp
  frontend/mends/StridedUpdate.cpp
  frontend/mends/TaskCopies.cpp
  frontend/PendingFunctions.cpp
  frontend/RegionLowerer.cpp)
set(passes
  passes/ClientLinker.cpp
  passes/DevicePass.cpp
  passes/HostPass.cpp
  passes/mends/BackEndPass.cpp
  passes/mends/DeviceNumbersPass.cpp
  passes/mends/RefusalsPass.cpp
  passes/mends/StaticVariablesPass.cpp
  passes/mends/StridedUpdatePass.cpp
  passes/mends/TaskCopiesPass.cpp
  passes/Passes.cpp
  passes/Spmd.cpp)
set_source_files_properties(${frontend} PROPERTIES UNITY_GROUP frontend)
set_source_files_properties(${passes} PROPERTIES UNITY_GROUP passes)

# One library serves as both -fplugin= and -fpass-plugin=. It links neither clang
# nor LLVM, because the compiler that loads it provides their symbols.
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

add_subdirectory(jit)
