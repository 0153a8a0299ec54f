add_library(backhaul-liboffload OBJECT
  Allocations.cpp
  CallProfile.cpp
  DeviceCalls.cpp
  EntryPoints.cpp
  Errors.cpp
  LockedRanges.cpp
  MemoryCalls.cpp
  ProgramCalls.cpp
  ProgramHandle.cpp
  Queue.cpp
  QueueCalls.cpp
  Session.cpp)
# Not the folder above, which may hold the rest of LLVM 22's headers.
target_include_directories(backhaul-liboffload SYSTEM PRIVATE ${BACKHAUL_OFFLOAD_INCLUDE_DIR}/offload)
target_link_libraries(backhaul-liboffload PRIVATE
  backhaul-profile backhaul-program backhaul-plugins backhaul-server)
