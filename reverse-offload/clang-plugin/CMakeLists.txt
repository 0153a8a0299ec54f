# One file serves -fplugin= and -fpass-plugin=. It links nothing: the clang that
# loads it provides the symbols of clang and LLVM.
add_library(backhaul-clang-plugin MODULE
  Analysis.cpp
  BodyScope.cpp
  ClientLinker.cpp
  DeviceLowering.cpp
  DevicePass.cpp
  Directives.cpp
  Frontend.cpp
  HostLowering.cpp
  HostPass.cpp
  ListItems.cpp
  Passes.cpp)
target_link_libraries(backhaul-clang-plugin PRIVATE backhaul-options ${CMAKE_DL_LIBS})
target_compile_definitions(backhaul-clang-plugin PRIVATE BACKHAUL_VERSION="${PROJECT_VERSION}")
set_target_properties(backhaul-clang-plugin PROPERTIES
  PREFIX "" OUTPUT_NAME clang-plugin LIBRARY_OUTPUT_DIRECTORY ${BACKHAUL_LIB_DIR})
install(TARGETS backhaul-clang-plugin LIBRARY DESTINATION lib/backhaul)
