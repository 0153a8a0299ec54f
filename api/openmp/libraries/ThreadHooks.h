//===- ThreadHooks.h - Noticing new threads and teams -----------*- C++ -*-===//
//
// The runtime redirects the program's calls that create threads and teams, for
// two reasons:
//
// 1. dlopen holds the loader's lock while it runs a library's constructors, and
//    a device cannot start without that lock. So if a constructor waits for
//    another thread that is the first to offload, the two deadlock. Starting
//    the devices for every library would avoid that, but then a program could
//    not fork after dlopen. Instead, the devices are started when such a
//    constructor creates a thread or a team.
// 2. A kernel that waits for a host function also waits for that function's
//    parallel regions. So the threads of those regions are flagged as part of
//    the call, and have the same restrictions as the host function.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_LIBRARIES_THREADHOOKS_H
#define BACKHAUL_API_OPENMP_LIBRARIES_THREADHOOKS_H

#include "common/support/Support.h"

namespace backhaul::omptarget {

/// Calls startGPUEarly(), and installs the hooks if the caller is inside
/// dlopen. Call this when a library registers its device code with \p
/// Descriptor.
Error watchForConstructorThreads(const void *Descriptor);

/// Installs the hooks in the loaded objects. Call this before a calling kernel
/// can start. It is cheap unless a library has been loaded since the last call.
Error watchForThreads();

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LIBRARIES_THREADHOOKS_H
