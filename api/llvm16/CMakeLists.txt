# The first file that libomptarget 16 tries for NVIDIA GPUs. It has a folder to
# itself, so that putting that on LD_LIBRARY_PATH changes nothing else.
add_library(backhaul-rtl MODULE AsyncWork.cpp Devices.cpp Programs.cpp Transfers.cpp)
target_link_libraries(backhaul-rtl PRIVATE backhaul-program backhaul-openmp backhaul-plugin-nvptx)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(backhaul-rtl PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
set_target_properties(backhaul-rtl PROPERTIES
  OUTPUT_NAME omptarget.rtl.cuda.nextgen
  LIBRARY_OUTPUT_DIRECTORY ${BACKHAUL_LIB_DIR}/llvm-16
  LINK_DEPENDS ${exports})
install(TARGETS backhaul-rtl LIBRARY DESTINATION lib/backhaul/llvm-16)
