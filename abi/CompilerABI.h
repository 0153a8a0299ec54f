//===- CompilerABI.h - Where the compilers differ ---------------*- C++ -*-===//
//
// The runtime picks one CompilerABITy for a library when the library registers
// its images, and reads the compiler-dependent layouts from it afterwards.
// Clang 18 and 19 register their images alike, and so do clang 20 to 23. How a
// kernel is called is also stated by each launch, in KernelArgumentsTy.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_ABI_COMPILERABI_H
#define BACKHAUL_ABI_COMPILERABI_H

#include "abi/DeviceRuntime.h"

#include <optional>

namespace backhaul {

/// The ELF sections that hold the offload entries, until clang 20 and after it.
inline constexpr const char *EntrySections[] = {"omp_offloading_entries",
                                                "llvm_offload_entries"};

struct CompilerABITy {
  /// Whether the entries are VersionedEntryTy rather than OffloadEntryTy.
  bool HasVersionedEntries;
  /// Which parameter of a kernel takes the LaunchEnvironmentTy, if any does,
  /// unless the launch has a placeholder for it.
  std::optional<unsigned> LaunchEnvironmentIndex;
  /// Each kernel has a device global named <kernel><ConfigurationSuffix>. The
  /// global starts with ConfigurationSize bytes of a KernelConfigurationTy:
  /// those from ConfigurationOffset on.
  const char *ConfigurationSuffix;
  size_t ConfigurationOffset;
  size_t ConfigurationSize;
  /// How many leading bytes of DeviceEnvironmentTy this release's device
  /// runtime defines.
  size_t DeviceEnvironmentSize;
};

inline constexpr CompilerABITy Clang16ABI = {
    .HasVersionedEntries = false,
    .LaunchEnvironmentIndex = std::nullopt,
    .ConfigurationSuffix = "_exec_mode",
    .ConfigurationOffset = offsetof(KernelConfigurationTy, Mode),
    .ConfigurationSize = sizeof(KernelConfigurationTy::Mode),
    .DeviceEnvironmentSize = offsetof(DeviceEnvironmentTy, ClockFrequency)};

inline constexpr CompilerABITy Clang19ABI = {
    .HasVersionedEntries = false,
    .LaunchEnvironmentIndex = 0,
    .ConfigurationSuffix = "_kernel_environment",
    .ConfigurationOffset = 0,
    .ConfigurationSize = sizeof(KernelConfigurationTy),
    .DeviceEnvironmentSize = sizeof(DeviceEnvironmentTy)};

inline constexpr CompilerABITy Clang22ABI = [] {
  CompilerABITy ABI = Clang19ABI;
  ABI.HasVersionedEntries = true;
  return ABI;
}();

} // namespace backhaul

#endif // BACKHAUL_ABI_COMPILERABI_H
