# Code for the first architecture of each generation runs on the whole generation. The
# driver compiles the PTX of the oldest one for GPUs that are newer than the toolkit.
function(backhaul_list_gpu_codes variable)
  execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-arch
    OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(SORT known COMPARE NATURAL)
  set(codes "")
  set(next 70)
  foreach(arch IN LISTS known)
    if(arch GREATER_EQUAL next)
      if(NOT codes)
        set(codes -gencode=arch=compute_${arch},code=compute_${arch})
      endif()
      list(APPEND codes -gencode=arch=compute_${arch},code=sm_${arch})
      math(EXPR next "${arch} / 10 * 10 + 10")
    endif()
  endforeach()
  set(${variable} ${codes} PARENT_SCOPE)
endfunction()

# backhaul_embed_fatbin(TARGET SOURCE) compiles the CUDA file SOURCE for every GPU from
# sm_70. TARGET's code can then include "<name>.fatbin.inc" at namespace scope, which
# defines the array <name>Fatbin. Its elements have 64 bits, because the driver needs a
# fatbin to be aligned to 8 bytes.
function(backhaul_embed_fatbin target source)
  find_program(BACKHAUL_BIN2C bin2c HINTS ${CUDAToolkit_BIN_DIR} REQUIRED)
  backhaul_list_gpu_codes(codes)
  cmake_path(GET source STEM name)
  set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin)
  add_custom_command(OUTPUT ${fatbin}.inc
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -fatbin -std=c++17 ${codes}
            -Wno-deprecated-gpu-targets -I${PROJECT_SOURCE_DIR}
            -MD -MF ${fatbin}.d -MT ${fatbin}.inc
            ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${fatbin}
    COMMAND ${BACKHAUL_BIN2C} --const --static --type longlong --name ${name}Fatbin
            ${fatbin} > ${fatbin}.inc
    DEPENDS ${source}
    DEPFILE ${fatbin}.d
    VERBATIM)
  target_sources(${target} PRIVATE ${fatbin}.inc)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
