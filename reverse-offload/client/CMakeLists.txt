# The client as bitcode, for the clang plugin to link into users' images.
set(flags_x86_64 --target=x86_64-pc-linux-gnu -fPIC)
# One file serves all GPUs, so __nvvm_reflect is answered where the file is used.
set(flags_nvptx64 --target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx63
                  -nogpulib -nogpuinc -ffreestanding -fconvergent-functions
                  -Wno-unknown-cuda-version -mllvm -nvvm-reflect-enable=false)
set(BACKHAUL_NVPTX_BITCODE_FLAGS ${flags_nvptx64} CACHE INTERNAL "")
function(backhaul_add_client version)
  set(folder ${BACKHAUL_CLANG${version}_FOLDER})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  foreach(arch x86_64 nvptx64)
    set(bitcode ${PROJECT_BINARY_DIR}/${folder}/client-${arch}.bc)
    set(depfile ${CMAKE_CURRENT_BINARY_DIR}/client-${arch}-${version}.d)
    add_custom_command(OUTPUT ${bitcode}
      COMMAND ${BACKHAUL_CLANG${version}_ROOT}/bin/clang++ ${flags_${arch}} -std=c++20 -O2
              -fno-exceptions -Wall -Wextra $<$<BOOL:${BACKHAUL_WERROR}>:-Werror>
              -I${PROJECT_SOURCE_DIR} -MD -MF ${depfile}
              -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/Client.cpp -o ${bitcode}
      DEPENDS Client.cpp
      DEPFILE ${depfile}
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND bitcodes ${bitcode})
  endforeach()
  add_custom_target(backhaul-client${BACKHAUL_CLANG${version}_SUFFIX} ALL DEPENDS ${bitcodes})
  install(FILES ${bitcodes} DESTINATION ${folder})
endfunction()

foreach(version IN LISTS BACKHAUL_CLANG_VERSIONS)
  backhaul_add_client(${version})
endforeach()

# The client as headers, for CUDA programs.
configure_file(../backhaul.h ${BACKHAUL_INCLUDE_DIR}/backhaul.h COPYONLY)
foreach(header client/CUDA.h client/Client.h client/Column.h client/Copy.h
               client/Platform.h client/RegisterLimit.h client/Scratch.h client/Steps.h
               protocol/Channel.h protocol/Region.h)
  configure_file(../${header} ${BACKHAUL_INCLUDE_DIR}/backhaul/${header} COPYONLY)
endforeach()
install(DIRECTORY ${BACKHAUL_INCLUDE_DIR} DESTINATION lib/backhaul)
