//===- LoaderLock.h - Lock order with the dynamic loader --------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_PROCESS_LOADERLOCK_H
#define BACKHAUL_COMMON_PROCESS_LOADERLOCK_H

#include "common/support/Once.h"

namespace backhaul {

/// Runs \p Action while holding the lock that dlopen holds during constructors.
///
/// A driver loads libraries as it starts, under a lock of its own. A
/// constructor that offloads takes those two locks in the other order. So a
/// driver has to be started with the loader's lock taken first.
void underLoaderLock(function_ref<void()> Action);

/// As OnceTy::run(), with the loader's lock taken first if \p Step may still
/// run.
Error onceUnderLoaderLock(OnceTy &Once, function_ref<Error()> Step);

} // namespace backhaul

#endif // BACKHAUL_COMMON_PROCESS_LOADERLOCK_H
