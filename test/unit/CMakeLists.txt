target_compile_definitions(backhaul-common PUBLIC BACKHAUL_ASSERTIONS)

find_package(GTest QUIET)
find_package(rapidcheck QUIET)
if(NOT GTest_FOUND OR NOT rapidcheck_FOUND)
  message(NOTICE "Backhaul: no GoogleTest or RapidCheck found; leaving out the unit tests")
  return()
endif()

add_executable(RuntimeTests
  BacklogTest.cpp
  ConcurrencyTest.cpp
  DataEnvironmentTest.cpp
  DeviceHeapTest.cpp
  ImageTest.cpp
  LaunchGeometryTest.cpp
  LibcComplexTest.cpp
  LibcTest.cpp
  Main.cpp
  MappingTableTest.cpp
  MemoryPoolTest.cpp
  ProgramSetTest.cpp
  ReductionBufferTest.cpp
  ReverseCallTest.cpp
  ScratchPolicyTest.cpp
  SettingsTest.cpp)
target_link_libraries(RuntimeTests PRIVATE
  backhaul-device-libc-cpu backhaul-omptarget-core backhaul-server ${BACKHAUL_LIBOMP}
  GTest::gtest rapidcheck)
# Optimising these files takes far longer than running them.
target_compile_options(RuntimeTests PRIVATE -O0)

if(BACKHAUL_NVPTX)
  target_sources(RuntimeTests PRIVATE GraphPoolTest.cpp StackLimitTest.cpp TransferBatchTest.cpp)
  target_link_libraries(RuntimeTests PRIVATE backhaul-plugin-nvptx)
endif()

add_subdirectory(device-runtime)

# add_fuzzer(NAME SOURCE DECODER...) compiles the decoder's files once more, with
# coverage and sanitizers, to take the place of those in the libraries.
function(add_fuzzer name source)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  add_library(${name}-decoder OBJECT ${ARGN})
  set(sanitize -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr,function)
  target_compile_options(${name}-decoder PUBLIC
    ${sanitize} -fno-sanitize-recover=all -O1 -gline-tables-only)
  target_link_options(${name}-decoder PUBLIC ${sanitize})
  target_link_libraries(${name}-decoder PUBLIC backhaul-common)
  set_target_properties(${name}-decoder PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${name}-decoder)
  add_dependencies(RuntimeTests ${name})
endfunction()

if(NOT BACKHAUL_SANITIZE)
  add_fuzzer(image-fuzzer ImageFuzzer.cpp
    common/program/Image.cpp common/program/StackNeed.cpp)
  add_fuzzer(request-fuzzer RequestFuzzer.cpp
    reverse-offload/server/Call.cpp reverse-offload/server/CallData.cpp)
  target_sources(RuntimeTests PRIVATE FuzzTest.cpp)
endif()
