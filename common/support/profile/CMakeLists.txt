# Ledger.cpp is part of backhaul-common, since plugins record their start-up in it.
add_library(backhaul-profile STATIC
  KernelTable.cpp
  Nvtx.cpp
  Profile.cpp
  Remapping.cpp
  Report.cpp
  Summary.cpp
  Timeline.cpp)
target_link_libraries(backhaul-profile PUBLIC backhaul-common)

# NVTX is a header that loads a profiler's library, if one is named.
find_path(BACKHAUL_NVTX_DIR nvtx3/nvToolsExt.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
if(BACKHAUL_NVTX_DIR)
  target_include_directories(backhaul-profile SYSTEM PRIVATE ${BACKHAUL_NVTX_DIR})
  target_compile_definitions(backhaul-profile PRIVATE BACKHAUL_HAS_NVTX)
endif()
