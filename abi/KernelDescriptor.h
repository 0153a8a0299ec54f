//===- KernelDescriptor.h - What the plugin tells the host ------*- C++ -*-===//

#ifndef BACKHAUL_ABI_KERNELDESCRIPTOR_H
#define BACKHAUL_ABI_KERNELDESCRIPTOR_H

#include <stdint.h>

namespace backhaul {

constexpr uint32_t DescriptorVersion = 1;
constexpr char DescriptorSuffix[] = "_backhaul_descriptor";

/// The device global <kernel><DescriptorSuffix>. A kernel has one exactly if it
/// uses Backhaul's device runtime.
struct KernelDescriptorTy {
  enum FlagTy : uint32_t {
    /// The kernel may allocate from the device heap.
    MayUseHeap = 1,
    /// No code that the kernel can reach asks for the number or size of its
    /// teams, so the host may choose any that the clauses allow.
    HidesGeometry = 2,
    /// Each thread computes something for the kernel's loop that is worth using
    /// for several iterations.
    HasCostlySetUp = 4,
    /// The kernel divides each block into groups of a size that it chooses. The
    /// block's size must be a power of two.
    SplitsBlocks = 8,
    /// Each team has one thread, and a block holds many teams.
    RunsTeamsAsThreads = 16,
    /// Each block ends by adding arrays to the originals.
    ReducesArrays = 32,
    /// A pass could not rewrite the kernel. This is only for reports.
    WasLeftAlone = 64,
  };

  bool has(FlagTy Flag) const { return Flags & Flag; }

  uint32_t Version;
  uint32_t Flags;
  /// If not zero, the kernel has a reduction across teams. It needs a
  /// LaunchEnvironmentTy whose buffer has this many bytes for each block of the
  /// launch. The counters must be zero at the start, and are zero again at the
  /// end.
  uint32_t ReductionRecordSize;
};
static_assert(sizeof(KernelDescriptorTy) == 12);

/// In the address of the launch environment of a kernel with SplitsBlocks, the
/// host sets this bit unless a num_teams clause limits the number of groups.
constexpr uintptr_t MaySplitBit = 1;

constexpr uint32_t DeviceSettingsVersion = 1;
constexpr char DeviceSettingsName[] = "__backhaul_device_settings";

/// The control variables of the whole device. An image has this global only if
/// it reads them. The host checks the version, and sets the other members when
/// it loads the image.
struct DeviceSettingsTy {
  uint32_t Version;
  /// OMP_CANCELLATION, OMP_MAX_TASK_PRIORITY, OMP_NUM_TEAMS and
  /// OMP_TEAMS_THREAD_LIMIT. Each is zero if it is not set.
  int32_t IsCancellationEnabled;
  int32_t MaxTaskPriority;
  int32_t NumTeams;
  int32_t TeamsThreadLimit;
};
static_assert(sizeof(DeviceSettingsTy) == 20);

} // namespace backhaul

#endif // BACKHAUL_ABI_KERNELDESCRIPTOR_H
