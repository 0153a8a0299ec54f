# backhaul_embed_fatbin(TARGET SOURCE) compiles the CUDA file SOURCE for every major
# architecture. TARGET's code can then include "<name>.fatbin.inc" at namespace scope,
# which defines the array <name>Fatbin. Its elements have 64 bits, because the driver
# needs a fatbin to be aligned to 8 bytes.
function(backhaul_embed_fatbin target source)
  cmake_path(GET source STEM name)
  set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin)
  add_custom_command(OUTPUT ${fatbin}.inc
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -fatbin -std=c++17 -arch=all-major
            -Wno-deprecated-gpu-targets -I${PROJECT_SOURCE_DIR}
            -MD -MF ${fatbin}.d -MT ${fatbin}.inc
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${fatbin}
    COMMAND ${CUDAToolkit_BIN_DIR}/bin2c --const --static --type longlong --name ${name}Fatbin
            ${fatbin} > ${fatbin}.inc
    DEPENDS ${source}
    DEPFILE ${fatbin}.d
    VERBATIM)
  target_sources(${target} PRIVATE ${fatbin}.inc)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
