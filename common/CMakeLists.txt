add_library(backhaul-common STATIC
  Backoff.cpp
  GenericDevice.cpp
  GenericPlugin.cpp
  GenericStream.cpp
  Image.cpp
  ImageRegistry.cpp
  KernelGate.cpp
  LoadedObject.cpp
  LoaderLock.cpp
  MemoryPool.cpp
  Pages.cpp
  ParallelCopy.cpp
  Process.cpp
  Settings.cpp
  Threads.cpp
  Trace.cpp)

# LLVM's static libraries, so that programs do not load libLLVM.so.
target_link_libraries(backhaul-common PUBLIC
  backhaul-options backhaul-sanitize LLVMObject LLVMBinaryFormat LLVMSupport Threads::Threads)

add_subdirectory(profile)

# LLVM's names for ELF structures clash with those of <link.h>.
set_source_files_properties(Image.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
