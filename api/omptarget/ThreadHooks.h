//===- Constructors.h - Constructors that use threads -----------*- C++ -*-===//
//
// dlopen holds the loader's lock while it runs a library's constructors, and a
// device cannot start without that lock. So if a constructor waits for another
// thread that is the first to offload, the two deadlock. Starting the devices
// for every library would avoid that, but then a program could not fork after
// dlopen. Instead, they are started when such a constructor creates a thread or
// a team.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OMPTARGET_CONSTRUCTORS_H
#define BACKHAUL_API_OMPTARGET_CONSTRUCTORS_H

#include "common/Support.h"

namespace backhaul::omptarget {

/// Call when a library with device code is registered.
Error watchForConstructorThreads();

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OMPTARGET_CONSTRUCTORS_H
