//===- Faults.h - A crashing kernel as a device fault -----------*- C++ -*-===//
//
// When a thread crashes in device code, the signal handler stores the signal
// number for that device and blocks the thread for ever. Threads that wait for
// the device then report the crash as they would a GPU fault. Any other crash
// goes to the previously installed handler.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_PLUGIN_HOST_FAULTS_H
#define BACKHAUL_PLUGIN_HOST_FAULTS_H

#include "common/process/LoadedObject.h"

#include <atomic>

namespace backhaul::host {

/// Zero, or the signal that a device's code has raised. A thread may wait() for
/// it to change.
using FaultSignalTy = std::atomic<int>;

/// Returns text such as "Segmentation fault (SIGSEGV)".
StringRef describeFault(int Signal);

/// Whether the process has AddressSanitizer's runtime.
bool hasAddressSanitizer();

/// Installs the signal handlers, once.
void catchKernelFaults();

/// Turns every crash of the calling thread, including a stack overflow, into a
/// device fault that is stored in \p Signal.
void watchThread(FaultSignalTy &Signal);
/// Ends the effect of watchThread().
void forgetThread();

/// Turns a crash into a device fault if a function of \p Image is on the
/// crashing thread's stack. This covers the libomp threads that run a kernel's
/// teams.
void watchImage(const LoadedObjectTy &Image, FaultSignalTy &Signal);
void forgetImage(const LoadedObjectTy &Image);

} // namespace backhaul::host

#endif // BACKHAUL_PLUGIN_HOST_FAULTS_H
