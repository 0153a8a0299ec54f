include(BackhaulFatbin)

add_library(backhaul-plugin-nvptx STATIC
  Assembler.cpp
  Context.cpp
  CUDADevice.cpp
  CUDAEvent.cpp
  CUDAImage.cpp
  CUDAStream.cpp
  CUDATimer.cpp
  Driver.cpp
  EngineCopies.cpp
  Fill.cpp
  GraphPool.cpp
  KernelTraffic.cpp
  Launch.cpp
  ModuleCache.cpp
  NVPTXPlugin.cpp
  OtherCode.cpp
  SegmentCopier.cpp
  StackLimit.cpp
  StagingRing.cpp
  TransferBatch.cpp)
backhaul_embed_fatbin(backhaul-plugin-nvptx SegmentKernel.cu)

# Only the header: the driver is opened when a program first needs a device.
target_include_directories(backhaul-plugin-nvptx SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(backhaul-plugin-nvptx INTERFACE BACKHAUL_HAS_NVPTX)
target_link_libraries(backhaul-plugin-nvptx PUBLIC backhaul-common)

