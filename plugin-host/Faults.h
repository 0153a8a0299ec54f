//===- Faults.h - A crashing kernel as a device fault -----------*- C++ -*-===//
//
// A thread that crashes in device code stores the signal for its device and
// stops for good. Those who wait for the device then report it as they would a
// GPU's fault. Any other crash goes to the handler that was there before.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_PLUGIN_HOST_FAULTS_H
#define BACKHAUL_PLUGIN_HOST_FAULTS_H

#include "common/process/LoadedObject.h"

#include <atomic>

namespace backhaul::host {

/// Zero, or the signal that a device's code has raised.
using FaultSignalTy = std::atomic<int>;

/// Installs the signal handlers, once.
void catchKernelFaults();

/// Makes every crash of the calling thread, a stack overflow included, a fault.
void watchThread(FaultSignalTy &Signal);

/// Makes a crash a fault while a function of \p Image is on the stack, which
/// covers the threads that libomp runs a kernel's teams on.
void watchImage(const LoadedObjectTy &Image, FaultSignalTy &Signal);
void forgetImage(const LoadedObjectTy &Image);

} // namespace backhaul::host

#endif // BACKHAUL_PLUGIN_HOST_FAULTS_H
