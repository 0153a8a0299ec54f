add_library(backhaul-server STATIC
  BulkJobs.cpp
  Call.cpp
  Caller.cpp
  CopyEngine.cpp
  DataEnvironment.cpp
  Dispatcher.cpp
  Doorbells.cpp
  Loan.cpp
  ReservedHeap.cpp
  RunningKernel.cpp
  Server.cpp
  TargetTable.cpp
  Transport.cpp
  WorkerPool.cpp)
target_link_libraries(backhaul-server PUBLIC backhaul-profile)

if(BACKHAUL_NVPTX)
  include(BackhaulFatbin)
  backhaul_embed_fatbin(backhaul-server ../client/BulkKernel.cu)
endif()

