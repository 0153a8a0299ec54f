# All fibers of the simulated GPU run on one thread, so ThreadSanitizer would have
# nothing to find.
if(BACKHAUL_SANITIZE MATCHES thread)
  return()
endif()

add_library(backhaul-simulator OBJECT Fiber.cpp Simulator.cpp ../Main.cpp)
target_link_libraries(backhaul-simulator PUBLIC backhaul-flags backhaul-sanitize GTest::gtest)
if(BACKHAUL_SANITIZE MATCHES address)
  # The simulator tells by an address whether a variable is on a thread's stack.
  target_compile_options(backhaul-simulator PUBLIC -fsanitize-address-use-after-return=never)
endif()

# This is a program of its own, because the runtime defines names that libomp has too.
add_executable(DeviceRuntimeTests
  CollapseTest.cpp
  GroupsTest.cpp
  HeapTest.cpp
  LocksTest.cpp
  LoopsTest.cpp
  ReductionsTest.cpp
  RegionsTest.cpp
  SimulatorTest.cpp
  TasksTest.cpp)
target_link_libraries(DeviceRuntimeTests PRIVATE backhaul-simulator rapidcheck)
target_compile_options(DeviceRuntimeTests PRIVATE -O0 -fno-strict-aliasing)
# Harness.h says why the files form one unit. The suite looks for programs in test/unit.
set_target_properties(DeviceRuntimeTests PROPERTIES
  UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
