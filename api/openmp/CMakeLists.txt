# The plugin file for LLVM 16 shares this.
add_library(backhaul-openmp STATIC launch/LaunchGeometry.cpp)
target_link_libraries(backhaul-openmp PUBLIC backhaul-common)

# These parts do not reach for the runtime's one instance, so unit tests can use them.
add_library(backhaul-omptarget-core STATIC
  launch/TaskGraph.cpp
  launch/TaskWorkers.cpp
  libraries/Library.cpp
  libraries/LibraryStartup.cpp
  libraries/LoadedLibrary.cpp
  libraries/ProgramSet.cpp
  mapping/Backlog.cpp
  mapping/DataEnvironment.cpp
  mapping/DataUpdate.cpp
  mapping/Downloader.cpp
  mapping/MapItems.cpp
  mapping/Mapping.cpp
  mapping/MappingTable.cpp
  mapping/MappingTrace.cpp
  mapping/Transfers.cpp
  mapping/Uploader.cpp
  tools/Observation.cpp
  tools/OMPT.cpp)
target_link_libraries(backhaul-omptarget-core PUBLIC backhaul-openmp backhaul-program backhaul-server)

add_library(backhaul-omptarget OBJECT
  Device.cpp
  Failure.cpp
  InitialTask.cpp
  LibompThread.cpp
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
  launch/RegionChain.cpp
  launch/TargetRegion.cpp
  launch/TargetTask.cpp
  launch/TaskHooks.cpp
  launch/UnmappedPointers.cpp
  libraries/EarlyStart.cpp
  libraries/Exit.cpp
  libraries/Lifetime.cpp
  libraries/ThreadHooks.cpp)
target_link_libraries(backhaul-omptarget PUBLIC backhaul-omptarget-core backhaul-plugins)
