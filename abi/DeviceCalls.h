//===- DeviceCalls.h - Between the plugin and the device runtime -*- C++
//-*-===//
//
// The plugin lowers some of clang's calls into calls of `__backhaul_`
// functions, and links the device runtime into the same module. Both come from
// one build of Backhaul.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_ABI_DEVICECALLS_H
#define BACKHAUL_ABI_DEVICECALLS_H

#include <stdint.h>

namespace backhaul {

/// How a kernel's threads run the code outside its parallel regions.
enum class KernelModeTy : uint32_t {
  /// Thread 0 runs it. The other threads wait until it starts a region.
  Generic,
  /// Every thread runs it, with its own copy of the variables.
  SPMD,
  /// A bare kernel or a constructor. Each thread is a team of its own.
  Bare,
};

/// Flags that describe one parallel region.
enum RegionFlagTy : uint32_t {
  /// The region needs its barriers in an SPMD kernel too, because the code
  /// around it shares memory with it.
  RegionNeedsBarriers = 1,
  /// Threads may leave the region early.
  RegionIsCancellable = 2,
};

/// Flags that describe one reduction.
enum ReductionFlagTy : uint32_t {
  /// Every thread gets the result, and not only the first.
  ReductionIsForAll = 1,
  /// The block is split into groups, whose lanes all hold the same values. Only
  /// the first lane of each counts.
  ReductionIsSpaced = 2,
  /// The reduction is among the lanes of one such group.
  ReductionIsInGroup = 4,
};

/// Who shares the iterations of a loop that the plugin has rewritten.
enum class LoopScopeTy : uint32_t {
  /// The threads of the current team.
  Team,
  /// Those of all teams.
  Grid,
  /// The blocks of the launch, or the groups into which they are split.
  Teams,
  /// The lanes of one group.
  Group,
};

/// The schedules that clang passes, without their modifiers.
enum ClangScheduleTy : uint32_t {
  ClangStaticChunked = 33,
  ClangStatic = 34,
  ClangDynamic = 35,
  ClangGuided = 36,
  ClangRuntime = 37,
  ClangAuto = 38,
  ClangStaticSimd = 45,
  /// Added to the first six for an ordered loop.
  ClangOrdered = 32,
  ClangDistributeChunked = 91,
  ClangDistribute = 92,
};

constexpr uint32_t withoutModifiers(uint32_t Schedule) {
  return Schedule & 0xff;
}

/// The plugin provides the runtime with stack memory of these sizes: for the
/// state of a thread, for its initial task and each parallel region, and in
/// front of each explicit task.
constexpr uint32_t ThreadStorageSize = 32;
constexpr uint32_t TaskStorageSize = 160;
constexpr uint32_t TaskHeaderSize = 64;
constexpr uint32_t StorageAlignment = 16;

/// The shared variables whose uses tell the plugin what a function needs.
constexpr char ThreadStateName[] = "__backhaul_thread_state";
constexpr char TeamCountersName[] = "__backhaul_team_counters";
constexpr char ForkName[] = "__backhaul_fork_request";

/// The plugin leaves these for the link. The first is a comment in the PTX of a
/// program whose kernels were all compiled with -O0. The others are the symbols
/// that StatelessKernels.cpp describes.
constexpr char UnoptimizedMark[] = "// Backhaul: no kernel is optimized";
constexpr char StatelessSwitchName[] = "__backhaul_callees_are_stateless";
constexpr char StateReaderName[] = "__backhaul_callee_reads_state";

/// A comment in the PTX of a kernel in which each thread runs a loop of loads.
constexpr char InnerLoadsMark[] = "// Backhaul: an inner loop loads";

} // namespace backhaul

#endif // BACKHAUL_ABI_DEVICECALLS_H
