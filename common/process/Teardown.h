//===- Teardown.h - Changing when other libraries end -----------*- C++ -*-===//
//
// glibc offers no way to order the teardown of libraries that do not link one
// another. So these functions rewrite the tables that the loader keeps for
// them. docs/lifetime.md lists what each relies on.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMMON_PROCESS_TEARDOWN_H
#define BACKHAUL_COMMON_PROCESS_TEARDOWN_H

#include "common/process/LoadedObject.h"

namespace backhaul::process {

/// The CUDA driver registers exit handlers when it starts. Coming late, they
/// would run early: before the destructors of the program's static objects,
/// which may still offload. This keeps them back, and cancels the driver's
/// finalizers, which would do the same. Call it before the driver starts.
void holdExitHandlersOf(const LoadedObjectTy &Driver);

/// False if the application had started the driver first. It will then shut
/// down before the exit handlers that are older than that.
bool areExitHandlersHeld();

/// Hands the held handlers to libc, to run as late as it can.
void releaseExitHandlers();

/// Has \p Action run after the last destructor function of \p Library, which is
/// being closed. Returns false if that is not possible. Only the thread that
/// runs the destructors may call it.
bool runAfterDestructors(const LoadedObjectTy &Library,
                         unique_function<void()> Action);

/// libomp's destructors join its threads, so they can run only after all work
/// has ended, and never in a forked child. This takes them from the loader, and
/// returns a function that runs them. It lets each thread that they join use
/// the devices once more, from its thread-local destructors.
unique_function<void()> postponeDestructorsOf(const LoadedObjectTy &Libomp);

} // namespace backhaul::process

#endif // BACKHAUL_COMMON_PROCESS_TEARDOWN_H
