//===- Teardown.h - Changing when other libraries end -----------*- C++ -*-===//
//
// glibc offers no way to order the teardown of libraries that do not link one
// another. So these functions patch the dynamic loader's tables for those
// libraries. docs/lifetime.md lists what each function relies on.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMMON_PROCESS_TEARDOWN_H
#define BACKHAUL_COMMON_PROCESS_TEARDOWN_H

#include "common/process/LoadedObject.h"

namespace backhaul::process {

/// The CUDA driver registers exit handlers when it starts. Handlers run in
/// reverse order, so the driver's would run before the destructors of the
/// program's static objects, which may still offload. This function intercepts
/// those handlers, and cancels the driver's finalizers, which would also shut
/// it down too early. Call it before the driver starts.
void holdExitHandlersOf(const LoadedObjectTy &Driver);

/// False if the application started the driver before Backhaul did. The driver
/// then shuts down before any exit handler that was registered earlier.
bool areExitHandlersHeld();

/// Registers the intercepted handlers with libc. Call this as late as possible.
void releaseExitHandlers();

/// Arranges for \p Action to run after the last destructor function of
/// \p Library, which is being closed. Returns false if that is not possible.
/// Only the thread that runs the destructors may call this.
bool runAfterDestructors(const LoadedObjectTy &Library,
                         unique_function<void()> Action);

/// libomp's destructors join its threads, so they may run only after all work
/// has ended, and never in a forked child. This function removes them from the
/// loader's tables and returns a function that runs them. Each thread that they
/// join may still use the devices from its thread-local destructors.
unique_function<void()> postponeDestructorsOf(const LoadedObjectTy &Libomp);

} // namespace backhaul::process

#endif // BACKHAUL_COMMON_PROCESS_TEARDOWN_H
