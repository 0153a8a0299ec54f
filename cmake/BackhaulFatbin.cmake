# backhaul_embed_fatbin(TARGET SOURCE) compiles the CUDA file SOURCE for every
# major architecture, and lets TARGET's code include its bytes as a list of
# numbers from "<name>.fatbin.inc".
function(backhaul_embed_fatbin target source)
  cmake_path(GET source STEM name)
  set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin)
  add_custom_command(OUTPUT ${fatbin}.inc
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -fatbin -std=c++17 -arch=all-major
            -Wno-deprecated-gpu-targets -I${PROJECT_SOURCE_DIR}
            -MD -MF ${fatbin}.d -MT ${fatbin}.inc
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${fatbin}
    COMMAND sh -c "od -An -v -tu1 \"$0\" | sed 's/[0-9]\\+/&,/g' > \"$0.inc\"" ${fatbin}
    DEPENDS ${source}
    DEPFILE ${fatbin}.d
    VERBATIM)
  target_sources(${target} PRIVATE ${fatbin}.inc)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

