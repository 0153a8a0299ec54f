//===- Lifetime.h - Loading and closing libraries ---------------*- C++ -*-===//
//
// Lifetime.cpp defines __tgt_register_lib and __tgt_unregister_lib. Registering
// a library records its images and entries and redirects some of its calls. The
// images are loaded only when a device is used.
//
// Clang unregisters a library while some of its destructors have yet to run,
// and those may still offload. So the real work is deferred. When a program
// calls dlclose on libfoo.so, with one of its `target nowait` regions running:
//
// 1. dlclose takes the loader's lock, and starts on libfoo's destructors. One
//    of them calls __tgt_unregister_lib, which only hooks libfoo's DT_FINI.
// 2. The remaining destructors run, and can still offload.
// 3. The loader calls the hook, which waits for libfoo's target tasks. A task
//    that is still blocked by a host task after two seconds, with the workers
//    idle, is dropped with a warning.
// 4. The hook removes libfoo from the registry, refuses new pins, and waits for
//    the existing ones, such as those of other threads' running regions.
// 5. On each started device, the hook forgets libfoo's kernels, runs its device
//    destructors, and unmaps its declare-target variables. The image is
//    unloaded once the gate is quiet. Any other mappings of libfoo's own data
//    are removed.
// 6. The original DT_FINI runs, and the loader unmaps libfoo.
//
// At exit, libraries stay registered; see Exit.h. docs/lifetime.md has the full
// rules.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_LIBRARIES_LIFETIME_H
#define BACKHAUL_API_OPENMP_LIBRARIES_LIFETIME_H

#include "common/process/Libomp.h"

namespace backhaul::omptarget {

/// Whether libomp can requeue a task that has an async handle. libomp needs
/// __tgt_target_nowait_query for that, and looks it up only once. So it cannot
/// if it was initialized before this library was loaded.
bool canLibompResumeTasks();

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LIBRARIES_LIFETIME_H
