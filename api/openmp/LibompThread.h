//===- LibompThread.h - Acting as another thread of libomp's ----*- C++ -*-===//
//
// A kernel on the CPU device must not see the team, the task or the control
// variables of the thread that launched it. libomp finds all of those through a
// thread number in its thread-local storage. So a thread that swaps that
// storage with an idle thread's becomes that thread for libomp, until it swaps
// back.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_LIBOMPTHREAD_H
#define BACKHAUL_API_OPENMP_LIBOMPTHREAD_H

#include "common/device/GenericDevice.h"

namespace backhaul::omptarget {

/// Whether libomp reads a thread's number from thread-local storage. Under
/// KMP_GTID_MODE=1 or 2 it does not, and may go by the thread's stack instead.
/// Call this on one of the runtime's own threads.
bool isLibompThreadInStorage();

/// Returns a function that swaps libomp's state for its caller with that for
/// this thread, which must never end. The result is null if libomp tells
/// threads apart by other means, or binds them to places.
InlineHooksTy::SwapTy lendLibompThread();

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LIBOMPTHREAD_H
