//===- ThreadHooks.h - Noticing new threads and teams -----------*- C++ -*-===//
//
// The runtime redirects the program's calls that create threads and teams, in
// two cases.
//
// dlopen holds the loader's lock while it runs a library's constructors, and a
// device cannot start without that lock. So if a constructor waits for another
// thread that is the first to offload, the two deadlock. Starting the devices
// for every library would avoid that, but then a program could not fork after
// dlopen. Instead, they are started when such a constructor creates a thread or
// a team.
//
// And a kernel that waits for a host function also waits for that function's
// parallel regions. So their threads have to follow the host function's rules.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_LIBRARIES_THREADHOOKS_H
#define BACKHAUL_API_OPENMP_LIBRARIES_THREADHOOKS_H

#include "common/support/Support.h"

namespace backhaul::omptarget {

/// Call when a library with device code is registered.
Error watchForConstructorThreads();

/// Call before a kernel that may call the host can start. It is quick unless a
/// library has been loaded since the last call.
Error watchForThreads();

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LIBRARIES_THREADHOOKS_H
