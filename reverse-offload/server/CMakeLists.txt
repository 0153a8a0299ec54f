add_library(backhaul-server STATIC
  BulkJobs.cpp
  Call.cpp
  CallData.cpp
  Caller.cpp
  CopyEngine.cpp
  Dispatcher.cpp
  Doorbells.cpp
  LibraryCalls.cpp
  Registrations.cpp
  ReservedHeap.cpp
  ScratchPolicy.cpp
  Server.cpp
  TargetTable.cpp
  Transport.cpp
  WorkerPool.cpp)
target_link_libraries(backhaul-server PUBLIC backhaul-profile)

if(BACKHAUL_NVPTX)
  include(BackhaulFatbin)
  backhaul_embed_fatbin(backhaul-server ../client/BulkKernel.cu)
endif()

