# The plugin file for LLVM 16 shares this.
add_library(backhaul-openmp STATIC launch/LaunchGeometry.cpp)
target_link_libraries(backhaul-openmp PUBLIC backhaul-common)

# The parts that unit tests use alone.
add_library(backhaul-omptarget-core STATIC
  launch/TaskGraph.cpp
  launch/TaskWorkers.cpp
  mapping/Mapping.cpp
  mapping/MappingTable.cpp)
target_link_libraries(backhaul-omptarget-core PUBLIC backhaul-openmp)

add_library(backhaul-omptarget OBJECT
  Device.cpp
  Failure.cpp
  Runtime.cpp
  entry/Admission.cpp
  entry/CompilerInterface.cpp
  entry/Constructs.cpp
  entry/CopyRoutines.cpp
  entry/DeviceRoutines.cpp
  entry/HostFunctions.cpp
  entry/Interop.cpp
  entry/InteropRoutines.cpp
  entry/KernelLanguage.cpp
  entry/MappingRoutines.cpp
  entry/MemoryCopy.cpp
  entry/MemoryRoutines.cpp
  entry/Routine.cpp
  launch/TargetRegion.cpp
  launch/TargetTask.cpp
  launch/TaskHooks.cpp
  libraries/CompiledImages.cpp
  libraries/EntryTable.cpp
  libraries/Exit.cpp
  libraries/Library.cpp
  libraries/Lifetime.cpp
  libraries/Program.cpp
  libraries/ProgramSet.cpp
  libraries/ProgramStartup.cpp
  libraries/ThreadHooks.cpp
  mapping/Backlog.cpp
  mapping/DataEntry.cpp
  mapping/DataExit.cpp
  mapping/DataUpdate.cpp
  mapping/DataUpload.cpp
  mapping/MapItems.cpp
  mapping/MappingTrace.cpp
  mapping/Transfers.cpp
  tools/Observation.cpp
  tools/OMPT.cpp)
target_link_libraries(backhaul-omptarget PUBLIC
  backhaul-omptarget-core backhaul-jit-loader backhaul-plugins backhaul-server ${BACKHAUL_LIBOMP})
