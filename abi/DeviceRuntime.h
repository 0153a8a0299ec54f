//===- DeviceRuntime.h - What LLVM's device runtime expects -----*- C++ -*-===//

#ifndef BACKHAUL_ABI_DEVICERUNTIME_H
#define BACKHAUL_ABI_DEVICERUNTIME_H

#include <stddef.h>
#include <stdint.h>

namespace backhaul {

// The default grid, for a kernel without num_teams or thread_limit clauses.
// Programs that size their arrays by team rely on these values.
constexpr uint32_t DefaultThreads = 128;
constexpr uint32_t DefaultTeams = 3200;

/// The SPMD mode in which each thread runs one iteration and no loop.
constexpr uint8_t NoLoopMode = 6;

/// The start of the device global <kernel>_kernel_environment.
struct KernelConfigurationTy {
  uint8_t UsesGenericStateMachine;
  uint8_t MayNestParallelism;
  /// llvm::omp::OMPTgtExecModeFlags, or zero for a bare kernel.
  uint8_t Mode;
  int32_t MinThreads;
  int32_t MaxThreads;
  int32_t MinTeams;
  int32_t MaxTeams;
  /// Zero unless the kernel has a reduction across teams.
  int32_t ReductionElementSize;
  /// The number of elements in the reduction's buffer. Clang 23 lacks this
  /// field, and its buffer has an element for each team.
  int32_t ReductionLength;
};
static_assert(sizeof(KernelConfigurationTy) == 28);

/// What the implicit argument of a kernel with a team reduction points to.
struct LaunchEnvironmentTy {
  uint32_t ReductionCounters[2];
  void *ReductionBuffer;
};

/// The same for a kernel of clang 23, which also needs it if it has dynamic
/// shared memory.
struct Clang23LaunchEnvironmentTy {
  void *ReductionBuffer;
  /// Global memory that stands in for dynamic shared memory, or null.
  void *FallbackMemory;
  uint32_t NumTeamsDone;
  uint32_t DynamicSharedMemory;
  /// Zero if the kernel has got real shared memory.
  uint8_t FallbackKind;
};
static_assert(sizeof(Clang23LaunchEnvironmentTy) == 32);

/// One entry of the table that translates host function pointers. The device
/// runtime does a binary search, so the table is sorted by Host.
struct IndirectCallTy {
  void *Host;
  void *Device;
};

/// The device global __omp_rtl_device_environment.
struct DeviceEnvironmentTy {
  uint32_t DebugKind;
  uint32_t NumDevices;
  uint32_t DeviceNumber;
  uint32_t DynamicSharedMemory;
  uint64_t ClockFrequency;
  void *IndirectCalls;
  uint64_t NumIndirectCalls;
  uint64_t ResidentWarps;
};
static_assert(sizeof(DeviceEnvironmentTy) == 48);

} // namespace backhaul

#endif // BACKHAUL_ABI_DEVICERUNTIME_H
