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
  frontend/mends/FinalValues.cpp
  frontend/mends/Lastprivate.cpp
  frontend/mends/LatestValue.cpp
  frontend/mends/Mender.cpp
  frontend/mends/StaticVariables.cpp
  frontend/mends/StridedUpdate.cpp
  frontend/mends/TaskCopies.cpp
  frontend/PendingFunctions.cpp
  frontend/RegionLowerer.cpp)
set(passes
  passes/Borrowers.cpp
  passes/DevicePass.cpp
  passes/HostPass.cpp
  passes/kernels/ChainedRegions.cpp
  passes/kernels/KernelReach.cpp
  passes/LibraryLinker.cpp
  passes/mends/BackEndPass.cpp
  passes/mends/DeviceNumbersPass.cpp
  passes/mends/RefusalsPass.cpp
  passes/mends/StaticVariablesPass.cpp
  passes/mends/StridedUpdatePass.cpp
  passes/mends/TaskCopiesPass.cpp
  passes/Outlining.cpp
  passes/Passes.cpp
  passes/runtime/Atomics.cpp
  passes/runtime/WideAtomics.cpp
  passes/StandIns.cpp)
set(runtime_passes
  passes/kernels/AddressSpaces.cpp
  passes/kernels/ArrayReductions.cpp
  passes/kernels/Collapse.cpp
  passes/kernels/Combiners.cpp
  passes/kernels/CyclicLoops.cpp
  passes/kernels/Dependences.cpp
  passes/kernels/Fusion.cpp
  passes/kernels/Guards.cpp
  passes/kernels/Lockstep.cpp
  passes/kernels/Optimization.cpp
  passes/kernels/Splitting.cpp
  passes/kernels/Spreading.cpp
  passes/kernels/Survey.cpp
  passes/kernels/Widening.cpp
  passes/runtime/AddressUses.cpp
  passes/runtime/Adoption.cpp
  passes/runtime/Binding.cpp
  passes/runtime/Building.cpp
  passes/runtime/Cancellation.cpp
  passes/runtime/Captures.cpp
  passes/runtime/ClangCalls.cpp
  passes/runtime/Effects.cpp
  passes/runtime/Finishing.cpp
  passes/runtime/Kernels.cpp
  passes/runtime/Libc.cpp
  passes/runtime/LoopHints.cpp
  passes/runtime/ParallelRegions.cpp
  passes/runtime/Reductions.cpp
  passes/runtime/SharedVariables.cpp
  passes/runtime/StatelessKernels.cpp
  passes/runtime/Tasks.cpp
  passes/runtime/TeamVariables.cpp
  passes/runtime/Worksharing.cpp)
set(fortran_passes
  passes/fortran/AbsentArguments.cpp
  passes/fortran/CallbackLoops.cpp
  passes/fortran/Characters.cpp
  passes/fortran/DeviceAddresses.cpp
  passes/fortran/FlangReductions.cpp
  passes/fortran/FlangTasks.cpp
  passes/fortran/FortranLibrary.cpp
  passes/fortran/HostCode.cpp
  passes/fortran/MapItems.cpp
  passes/fortran/Modes.cpp
  passes/fortran/Records.cpp
  passes/fortran/Sections.cpp
  passes/fortran/Temporaries.cpp
  passes/fortran/Translation.cpp
  passes/fortran/ValueItems.cpp)

# Adds a target that is compiled as one unit, against the loop's release of LLVM.
function(backhaul_add_plugin_part target)
  add_library(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE backhaul-flags ${CMAKE_DL_LIBS})
  target_include_directories(${target} SYSTEM PRIVATE ${BACKHAUL_CLANG${version}_ROOT}/include)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP PREFIX "")
endfunction()

# Adds the library NAME.so to the folder of the loop's release.
function(backhaul_add_plugin name)
  set(target backhaul-${name}${suffix})
  backhaul_add_plugin_part(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  install(TARGETS ${target} LIBRARY DESTINATION ${folder})
endfunction()

set_source_files_properties(${frontend} PROPERTIES UNITY_GROUP frontend)
set_source_files_properties(${passes} PROPERTIES UNITY_GROUP passes)
set_source_files_properties(${runtime_passes} PROPERTIES UNITY_GROUP runtime)
set_source_files_properties(${fortran_passes} PROPERTIES UNITY_GROUP fortran)

foreach(version IN LISTS BACKHAUL_CLANG_VERSIONS)
  set(suffix ${BACKHAUL_CLANG${version}_SUFFIX})
  set(folder ${BACKHAUL_CLANG${version}_FOLDER})
  backhaul_add_plugin_part(backhaul-passes${suffix} OBJECT ${passes} ${runtime_passes})
  if(BACKHAUL_FLANG AND version EQUAL BACKHAUL_FLANG_RELEASE)
    target_sources(backhaul-passes${suffix} PRIVATE ${fortran_passes})
    target_compile_definitions(backhaul-passes${suffix} PRIVATE BACKHAUL_SERVES_FLANG)
  endif()
  set(objects $<TARGET_OBJECTS:backhaul-passes${suffix}>)

  # One library serves as both -fplugin= and -fpass-plugin=. It links neither clang
  # nor LLVM, because the compiler that loads it provides their symbols.
  backhaul_add_plugin(unguarded-plugin ${frontend} ${objects})
  backhaul_add_plugin(clang-plugin ReleaseGuard.cpp)
  target_compile_definitions(backhaul-clang-plugin${suffix} PRIVATE BACKHAUL_RELEASE=${version})
  add_dependencies(backhaul-clang-plugin${suffix} backhaul-unguarded-plugin${suffix})

  # The device link, the JIT and opt lack clang's symbols, so they load a library of
  # the passes alone.
  backhaul_add_plugin(pass-plugin ${objects})
endforeach()

add_subdirectory(jit)
add_subdirectory(link)
