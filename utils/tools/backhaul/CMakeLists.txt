add_executable(backhaul
  Binary.cpp
  Executable.cpp
  ImageReport.cpp
  Installation.cpp
  MachineInfo.cpp
  Main.cpp
  ProgramInfo.cpp
  Run.cpp)
set_target_properties(backhaul PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BACKHAUL_BIN_DIR})
target_link_libraries(backhaul PRIVATE backhaul-plugins backhaul-program)
# LLVM's libraries depend on others, such as libz3, that a compute node may lack.
target_link_options(backhaul PRIVATE LINKER:--as-needed)
target_compile_definitions(backhaul PRIVATE BACKHAUL_VERSION="${PROJECT_VERSION}")

if(BACKHAUL_NVPTX)
  target_compile_definitions(backhaul PRIVATE BACKHAUL_CUDA_VERSION="${CUDAToolkit_VERSION}")
endif()

install(TARGETS backhaul)
