//===- Settings.h - Every environment variable ------------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_SETTINGS_H
#define BACKHAUL_COMMON_SUPPORT_SETTINGS_H

#include "common/support/Support.h"

#include <optional>
#include <vector>

namespace backhaul {

enum class ReverseThreadTy : uint8_t { Server, Launcher };
enum class ReverseTransportTy : uint8_t { Mapped, Copy };

/// A size that is given either in bytes or as a share of a device's memory.
struct DeviceSizeTy {
  size_t Bytes = 0;
  double Percent = 0;

  /// The size in bytes, on a device that has \p MemorySize bytes.
  size_t resolve(size_t MemorySize) const {
    return Bytes +
           static_cast<size_t>(static_cast<double>(MemorySize) * Percent / 100);
  }
};

/// The values of the environment variables. docs/settings.md describes each
/// one.
struct SettingsTy {
  using LookupTy = function_ref<const char *(const char *Name)>;

  /// Reads the process's environment.
  SettingsTy();
  explicit SettingsTy(LookupTy Lookup);

  uint32_t DebugLevel = 0;
  uint32_t InfoMask = 0;
  uint32_t DeviceRuntimeDebug = 0;
  bool DumpEntries = false;
  bool OffloadTrace = false;
  bool OffloadValidation = true;

  std::string ProfilePath;
  uint32_t ProfileGranularity = 0;
  bool Summary = false;
  /// Whether a profiler has asked for NVTX ranges.
  bool Nvtx = false;

  struct {
    uint32_t OptLevel = 3;
    bool SkipOpt = false;
    std::string ReplacementModule;
    std::string ReplacementObject;
    std::string PreOptModule;
    std::string PostOptModule;
  } JIT;

  bool AlwaysAttach = false;

  /// Empty leaves the choice to the runtime.
  std::optional<bool> EarlyStart;
  /// OMP_TARGET_OFFLOAD=disabled and OMP_DEFAULT_DEVICE, for the time before
  /// libomp has started.
  bool IsOffloadDisabled = false;
  uint32_t InitialDefaultDevice = 0;

  /// OMP_STACKSIZE, or zero.
  size_t HostStackSize = 0;
  /// Whether LIBOMP_USE_HIDDEN_HELPER_TASK allows threads for target tasks.
  bool AllowsHelperThreads = true;
  /// OMP_CANCELLATION and OMP_MAX_TASK_PRIORITY, which device code can ask for.
  bool Cancellation = false;
  uint32_t MaxTaskPriority = 0;

  std::optional<size_t> StackSize;
  std::optional<size_t> HeapSize;
  size_t SharedMemorySize = 0;
  /// Zero leaves the choice to the runtime.
  uint32_t NumTeams = 0;
  uint32_t TeamsLimit = 0;
  uint32_t TeamsThreadLimit = 0;
  uint32_t MinThreadsForLowTripCount = 32;
  bool ReuseBlocksForHighTripCount = true;

  DeviceSizeTy LargestPooledSize = {.Bytes = SIZE_MAX};
  DeviceSizeTy IdlePoolLimit = {.Bytes = 256 * MiB};
  uint32_t CopyThreads = 8;
  bool LaunchGraphs = true;
  bool CopyKernel = true;
  bool HoldUploads = true;
  bool PrefetchResults = true;
  uint32_t HostDevices = 4;

  ReverseThreadTy ReverseThread = ReverseThreadTy::Server;
  ReverseTransportTy ReverseTransport = ReverseTransportTy::Mapped;
  uint32_t ReverseWorkers = 256;
  uint32_t ReverseStallSeconds = 5;
  size_t ReversePoolSize = 64 * MiB;
  bool ReverseBulkHelper = true;

  /// One message for each invalid value. The corresponding field keeps its
  /// default.
  std::vector<std::string> Complaints;
  /// One message for each of LLVM's variables that is set and has no effect.
  std::vector<std::string> Notes;
};

/// Returns the settings, which are read from the environment on the first call.
inline const SettingsTy &settings() { return immortal<SettingsTy>(); }

} // namespace backhaul

#endif // BACKHAUL_COMMON_SUPPORT_SETTINGS_H
