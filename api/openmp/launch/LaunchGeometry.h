//===- LaunchGeometry.h - How many teams and threads ------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_LAUNCH_LAUNCHGEOMETRY_H
#define BACKHAUL_API_OPENMP_LAUNCH_LAUNCHGEOMETRY_H

#include "abi/Constructs.h"
#include "abi/DeviceRuntime.h"
#include "common/device/GenericDevice.h"
#include "common/support/Settings.h"

namespace backhaul::omptarget {

/// Chooses a kernel's grid from the construct's clauses and trip count, the
/// kernel's limits and the settings. \p MaxThreads is the most threads per
/// block that the kernel's code allows.
LaunchGeometryTy chooseGeometry(const KernelArgumentsTy &Request,
                                const KernelConfigurationTy &Kernel,
                                uint32_t MaxThreads, const DeviceInfoTy &Device,
                                const SettingsTy &Settings);

/// Fails if a bare kernel asks for more threads than its code allows.
Error checkBlockSize(StringRef Name, const LaunchGeometryTy &Geometry,
                     uint32_t MaxThreads);

void traceLaunch(int Device, StringRef Name, const LaunchGeometryTy &Geometry,
                 const KernelConfigurationTy &Kernel);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LAUNCH_LAUNCHGEOMETRY_H
