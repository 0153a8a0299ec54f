//===- InitialTask.h - Running a CPU kernel as the main thread --*- C++ -*-===//
//
// A kernel that runs as another thread of libomp's (see LibompThread.h) gets a
// second set of worker threads, which competes with the host's for the CPUs.
// libomp then considers the machine oversubscribed, and its threads yield
// instead of spinning. That doubles the time of a small kernel.
//
// So where the main thread is in the state that a kernel must start in, the
// kernel simply uses that state and the host's workers.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_INITIALTASK_H
#define BACKHAUL_API_OPENMP_INITIALTASK_H

#include "common/support/Support.h"

namespace backhaul::omptarget {

/// Runs \p Kernel with the calling thread's own OpenMP state, if neither the
/// kernel nor the host can notice that, and returns whether it did. The kernel
/// must use no tasks, no allocators and no cancellation.
bool runUnderInitialTask(function_ref<void()> Kernel);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_INITIALTASK_H
