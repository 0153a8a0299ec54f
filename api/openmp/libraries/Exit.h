//===- Exit.h - The end of the process --------------------------*- C++ -*-===//
//
// Exit handlers and destructors may still offload, so the runtime shuts down as
// late as it can. Take a program that has started a `target nowait` region and
// has a global object whose destructor offloads. When main returns:
//
// 1. libc runs the exit handlers and static destructors, newest first. The
//    handler from finishWorkAtExit() is newer than the object, so it runs
//    earlier, and waits for the target task and for any posts. The object's
//    destructor then offloads as usual. __tgt_unregister_lib does nothing.
// 2. The loader runs the libraries' destructor functions, except for libomp's,
//    which the runtime has taken over. The runtime's own registers one more
//    exit handler, which runs after all libraries' destructors. With an OMPT
//    tool, or with no device started, steps 3 and 4 follow at once instead.
// 3. That handler again waits for target tasks and posts. It then blocks other
//    threads at their next construct, and gives the constructs in progress two
//    seconds to end.
// 4. The handler runs the device destructors, reports the devices' end to an
//    OMPT tool, runs libomp's destructors, writes the profile, and lets the
//    drivers shut down.
//
// If the program calls exit() instead, step 1 gives each task only two seconds.
// Once any work is abandoned, or if a host function called exit(), step 4 only
// writes the profile. If the application started CUDA before the runtime did,
// the driver shuts down during step 1, and the device destructors run just
// before that. docs/lifetime.md has the full rules.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_LIBRARIES_EXIT_H
#define BACKHAUL_API_OPENMP_LIBRARIES_EXIT_H

#include "common/device/GenericPlugin.h"

namespace backhaul::omptarget {

/// Registers an exit handler that waits for target tasks and posts. Call this
/// before either can first be pending. They then finish before the exit
/// handlers and static destructors that were registered earlier.
void finishWorkAtExit();

/// Call when \p Plugin has found its devices. If its driver will shut down
/// before the runtime does, this arranges for the device destructors to run
/// first.
void noteDriverStarted(const GenericPluginTy &Plugin);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LIBRARIES_EXIT_H
