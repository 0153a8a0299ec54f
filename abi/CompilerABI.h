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

struct CompilerABITy {
  /// The ELF section that holds the offload entries.
  const char *EntrySection;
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
    .EntrySection = "omp_offloading_entries",
    .HasVersionedEntries = false,
    .LaunchEnvironmentIndex = std::nullopt,
    .ConfigurationSuffix = "_exec_mode",
    .ConfigurationOffset = offsetof(KernelConfigurationTy, Mode),
    .ConfigurationSize = sizeof(KernelConfigurationTy::Mode),
    .DeviceEnvironmentSize = offsetof(DeviceEnvironmentTy, ClockFrequency)};

inline constexpr CompilerABITy Clang19ABI = {
    .EntrySection = Clang16ABI.EntrySection,
    .HasVersionedEntries = false,
    .LaunchEnvironmentIndex = 0,
    .ConfigurationSuffix = "_kernel_environment",
    .ConfigurationOffset = 0,
    .ConfigurationSize = sizeof(KernelConfigurationTy),
    .DeviceEnvironmentSize = sizeof(DeviceEnvironmentTy)};

inline constexpr CompilerABITy Clang22ABI = [] {
  CompilerABITy ABI = Clang19ABI;
  ABI.EntrySection = "llvm_offload_entries";
  ABI.HasVersionedEntries = true;
  return ABI;
}();

} // namespace backhaul

#endif // BACKHAUL_ABI_COMPILERABI_H
