# Static, so that the runtime needs nothing that a compute node might lack.
find_library(BACKHAUL_LIBFFI NAMES libffi_pic.a libffi.a REQUIRED)

add_library(backhaul-plugin-host STATIC
  Faults.cpp
  HostDevice.cpp
  HostImage.cpp
  HostPlugin.cpp
  HostStream.cpp
  KernelStack.cpp)
target_link_libraries(backhaul-plugin-host PUBLIC backhaul-common PRIVATE ${BACKHAUL_LIBFFI})

