# The client as bitcode, for the clang plugin to link into users' images.
set(flags_x86_64 --target=x86_64-pc-linux-gnu -fPIC)
set(flags_nvptx64 --target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx63
                  -nogpulib -nogpuinc -ffreestanding -fconvergent-functions
                  -Wno-unknown-cuda-version)
foreach(arch x86_64 nvptx64)
  set(bitcode ${BACKHAUL_LIB_DIR}/client-${arch}.bc)
  set(depfile ${CMAKE_CURRENT_BINARY_DIR}/client-${arch}.d)
  add_custom_command(OUTPUT ${bitcode}
    COMMAND ${BACKHAUL_CLANGXX} ${flags_${arch}} -std=c++20 -O2 -fno-exceptions
            -Wall -Wextra $<$<BOOL:${BACKHAUL_WERROR}>:-Werror> -I${PROJECT_SOURCE_DIR}
            -MD -MF ${depfile} -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/Client.cpp -o ${bitcode}
    DEPENDS Client.cpp
    DEPFILE ${depfile}
    COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND bitcodes ${bitcode})
endforeach()
add_custom_target(backhaul-client ALL DEPENDS ${bitcodes})

# The client as headers, for CUDA programs.
configure_file(../backhaul.h ${BACKHAUL_INCLUDE_DIR}/backhaul.h COPYONLY)
foreach(header device/Client.h device/Copy.h device/Platform.h protocol/Channel.h protocol/Region.h)
  configure_file(../${header} ${BACKHAUL_INCLUDE_DIR}/backhaul/${header} COPYONLY)
endforeach()


install(FILES ${bitcodes} DESTINATION lib/backhaul)
install(DIRECTORY ${BACKHAUL_INCLUDE_DIR} DESTINATION lib/backhaul)
