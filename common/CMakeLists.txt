add_library(backhaul-common STATIC
  device/GenericDevice.cpp
  device/GenericPlugin.cpp
  device/GenericStream.cpp
  device/KernelGate.cpp
  device/KernelTimer.cpp
  device/MemoryPool.cpp
  device/RunningKernel.cpp
  process/LoadedObject.cpp
  process/LoaderLock.cpp
  process/Process.cpp
  process/Teardown.cpp
  program/Image.cpp
  program/KernelCatalog.cpp
  program/StackNeed.cpp
  support/Backoff.cpp
  support/KernelName.cpp
  support/Pages.cpp
  support/ParallelCopy.cpp
  support/profile/Ledger.cpp
  support/Settings.cpp
  support/Threads.cpp
  support/Trace.cpp)

# LLVM's static libraries, so that programs do not load libLLVM.so.
target_link_libraries(backhaul-common PUBLIC
  backhaul-options backhaul-sanitize LLVMObject LLVMBinaryFormat LLVMDemangle LLVMSupport
  Threads::Threads)

add_subdirectory(support/profile)
target_sources(backhaul-profile PRIVATE device/TimedLaunch.cpp)

add_library(backhaul-program STATIC
  program/Bitcode.cpp
  program/DeviceHeap.cpp
  program/EntryTable.cpp
  program/JIT.cpp
  program/Program.cpp)
target_link_libraries(backhaul-program PUBLIC backhaul-common PRIVATE LLVMBitstreamReader)
# A sanitized build may borrow the JIT; see test/CMakeLists.txt.
if(NOT BACKHAUL_SANITIZE)
  add_dependencies(backhaul-program backhaul-jit-worker)
endif()

# LLVM's names for ELF structures clash with those of <link.h>.
set_source_files_properties(program/Image.cpp program/KernelCatalog.cpp program/StackNeed.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
