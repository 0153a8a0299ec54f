//===- LaunchGeometry.h - How many teams and threads ------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_LAUNCH_LAUNCHGEOMETRY_H
#define BACKHAUL_API_OPENMP_LAUNCH_LAUNCHGEOMETRY_H

#include "abi/Constructs.h"
#include "abi/DeviceRuntime.h"
#include "abi/KernelDescriptor.h"
#include "common/device/GenericDevice.h"
#include "common/support/Settings.h"

namespace backhaul::omptarget {

/// What the host knows of a kernel that uses Backhaul's device runtime.
struct KernelTraitsTy {
  KernelDescriptorTy Descriptor;
  /// How many of the kernel's threads a multiprocessor holds at once.
  uint32_t ResidentThreads;
};

/// Chooses a kernel's grid from the construct's clauses and trip count, the
/// kernel's limits and the settings. \p MaxThreads is the most threads per
/// block that the kernel's code allows.
LaunchGeometryTy
chooseGeometry(const KernelArgumentsTy &Request,
               const KernelConfigurationTy &Kernel, uint32_t MaxThreads,
               const DeviceInfoTy &Device, const SettingsTy &Settings,
               const std::optional<KernelTraitsTy> &Traits = {});

/// Whether a kernel with SplitsBlocks may have more groups than blocks.
bool maySplitBlocks(const KernelArgumentsTy &Request,
                    const KernelConfigurationTy &Kernel,
                    const SettingsTy &Settings);

/// Fails if a bare kernel asks for more threads than its code allows.
Error checkBlockSize(StringRef Name, const LaunchGeometryTy &Geometry,
                     uint32_t MaxThreads);

void traceLaunch(int Device, StringRef Name, const LaunchGeometryTy &Geometry,
                 const KernelConfigurationTy &Kernel);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LAUNCH_LAUNCHGEOMETRY_H
