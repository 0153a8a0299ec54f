//===- CompilerABI.h - Where the compilers differ ---------------*- C++ -*-===//
//
// The runtime picks one of these when a library registers its images, and asks
// it from then on. Nothing else may infer a compiler from sizes or versions.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_ABI_COMPILERABI_H
#define BACKHAUL_ABI_COMPILERABI_H

#include "abi/DeviceRuntime.h"

#include <optional>

namespace backhaul {

struct CompilerABITy {
  /// The section of an executable that holds its entries.
  const char *EntrySection;
  /// Whether those are VersionedEntryTy, and not OffloadEntryTy.
  bool HasVersionedEntries;
  /// Which parameter of a kernel takes the LaunchEnvironmentTy, if any does.
  std::optional<unsigned> LaunchEnvironmentIndex;
  /// The device global <kernel><suffix> starts with ConfigurationSize bytes of
  /// a KernelConfigurationTy, from ConfigurationOffset on.
  const char *ConfigurationSuffix;
  size_t ConfigurationOffset;
  size_t ConfigurationSize;
  /// How much of a DeviceEnvironmentTy the device runtime has.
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
