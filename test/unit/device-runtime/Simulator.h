//===- Simulator.h - A GPU made of fibers -----------------------*- C++ -*-===//
//
// Defines the functions of device-runtime/gpu/Hardware.h for a CPU. Each GPU
// thread is a fiber. It may lose the processor at every atomic operation,
// barrier, shuffle and fence, and before it reaches a team's variable. A seed
// decides which thread runs next, so a failure can be repeated.
//
// Lanes of a warp run independently, as they may from sm_70 on. Shared memory
// starts out as garbage, and so does the result of a shuffle from a lane that
// takes no part. Memory is sequentially consistent, so the simulator finds a
// missing barrier, but not a missing fence.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_TEST_UNIT_DEVICE_RUNTIME_SIMULATOR_H
#define BACKHAUL_TEST_UNIT_DEVICE_RUNTIME_SIMULATOR_H

#include "device-runtime/gpu/Hardware.h"

#include <functional>
#include <string>

/// Ends the kernel unless the condition holds.
#define KERNEL_ASSERT(...)                                                     \
  ((__VA_ARGS__)                                                               \
       ? void()                                                                \
       : ::backhaul::simulator::failAssertion(#__VA_ARGS__, __LINE__))

namespace backhaul::simulator {

struct GridTy {
  uint32_t NumBlocks = 1;
  uint32_t BlockSize = 1;
  /// A further block starts only when one of this many has ended.
  uint32_t MaxResidentBlocks = 1;
  uint64_t Seed = 0;
};

/// Runs \p Kernel on each thread. Returns nothing if all of them end. Otherwise
/// returns the message of hardware::fail(), or describes a deadlock.
[[nodiscard]] std::string launch(const GridTy &Grid,
                                 const std::function<void()> &Kernel);

/// What the latest launch has printed.
const std::string &getOutput();

/// Lets other threads run, as they could between any two instructions.
void preempt();

[[noreturn]] void failAssertion(const char *Condition, int Line);

} // namespace backhaul::simulator

#endif // BACKHAUL_TEST_UNIT_DEVICE_RUNTIME_SIMULATOR_H
