//===- LoaderLock.h - Lock order with the dynamic loader --------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_PROCESS_LOADERLOCK_H
#define BACKHAUL_COMMON_PROCESS_LOADERLOCK_H

#include "common/support/Once.h"

namespace backhaul {

/// Runs \p Action while holding the loader's lock, which is the lock that
/// dlopen holds while it runs constructors.
///
/// A driver loads libraries as it starts, so it takes its own lock and then the
/// loader's. A constructor that offloads takes those two locks in the opposite
/// order. To avoid a deadlock, a driver must be started with the loader's lock
/// already held.
void underLoaderLock(function_ref<void()> Action);

/// Like OnceTy::run(), but takes the loader's lock first unless \p Step has
/// already finished.
Error onceUnderLoaderLock(OnceTy &Once, function_ref<Error()> Step);

} // namespace backhaul

#endif // BACKHAUL_COMMON_PROCESS_LOADERLOCK_H
