# The parts that unit tests use alone.
add_library(backhaul-omptarget-core STATIC
  LaunchGeometry.cpp
  Mapping.cpp
  MappingTable.cpp)
target_link_libraries(backhaul-omptarget-core PUBLIC backhaul-common)

add_library(omptarget SHARED
  Admission.cpp
  Backlog.cpp
  CompilerInterface.cpp
  Constructs.cpp
  CopyRoutines.cpp
  DataEntry.cpp
  DataExit.cpp
  DataUpdate.cpp
  DeferredRegion.cpp
  Device.cpp
  DeviceRoutines.cpp
  Failure.cpp
  HostFunctions.cpp
  Interop.cpp
  Library.cpp
  Lifetime.cpp
  LoaderLock.cpp
  MapItems.cpp
  MappingRoutines.cpp
  MappingTrace.cpp
  MemoryCopy.cpp
  MemoryRoutines.cpp
  Plugins.cpp
  Program.cpp
  ProgramSet.cpp
  Routine.cpp
  RunningKernel.cpp
  Runtime.cpp
  TargetRegion.cpp
  Transfers.cpp)
target_link_libraries(omptarget PRIVATE
  backhaul-omptarget-core backhaul-server backhaul-plugin-host
  $<TARGET_NAME_IF_EXISTS:backhaul-plugin-nvptx> ${BACKHAUL_LIBOMP})

# nodelete: the library's threads and exit handlers outlive any dlclose.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(omptarget PRIVATE
  LINKER:--version-script=${exports} LINKER:-z,nodelete LINKER:-z,now
  LINKER:-Bsymbolic-functions )
set_target_properties(omptarget PROPERTIES
  SOVERSION ${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${BACKHAUL_LIB_DIR}
  INSTALL_RPATH $ORIGIN
  LINK_DEPENDS ${exports})
add_custom_command(TARGET omptarget POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:omptarget> ${BACKHAUL_LIB_DIR}/libbackhaul.so)

install(TARGETS omptarget LIBRARY DESTINATION lib/backhaul)
install(FILES ${BACKHAUL_LIB_DIR}/libbackhaul.so DESTINATION lib/backhaul)
