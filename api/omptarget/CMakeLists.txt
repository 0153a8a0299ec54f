# The parts that unit tests use alone.
add_library(backhaul-omptarget-core STATIC
  Mapping.cpp
  MappingTable.cpp
  TaskGraph.cpp
  TaskWorkers.cpp)
target_link_libraries(backhaul-omptarget-core PUBLIC backhaul-openmp)

add_library(backhaul-omptarget OBJECT
  Admission.cpp
  Backlog.cpp
  CompiledImages.cpp
  CompilerInterface.cpp
  Constructs.cpp
  CopyRoutines.cpp
  DataEntry.cpp
  DataExit.cpp
  DataUpdate.cpp
  DataUpload.cpp
  Device.cpp
  DeviceRoutines.cpp
  EntryTable.cpp
  Exit.cpp
  Failure.cpp
  HostFunctions.cpp
  Interop.cpp
  InteropRoutines.cpp
  KernelLanguage.cpp
  Library.cpp
  Lifetime.cpp
  MapItems.cpp
  MappingRoutines.cpp
  MappingTrace.cpp
  MemoryCopy.cpp
  MemoryRoutines.cpp
  Observation.cpp
  OMPT.cpp
  Program.cpp
  ProgramSet.cpp
  ProgramStartup.cpp
  Routine.cpp
  Runtime.cpp
  TargetRegion.cpp
  TargetTask.cpp
  TaskHooks.cpp
  ThreadHooks.cpp
  Transfers.cpp)
target_link_libraries(backhaul-omptarget PUBLIC
  backhaul-omptarget-core backhaul-jit-loader backhaul-plugins backhaul-server ${BACKHAUL_LIBOMP})
