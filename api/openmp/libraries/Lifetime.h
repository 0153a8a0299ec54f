//===- Lifetime.h - Loading and closing libraries ---------------*- C++ -*-===//
//
// docs/lifetime.md has the rules.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_LIBRARIES_LIFETIME_H
#define BACKHAUL_API_OPENMP_LIBRARIES_LIFETIME_H

#include "common/process/Libomp.h"

namespace backhaul::omptarget {

/// Whether libomp can put a task that has a handle back in its queue. It cannot
/// if it had started before this library was loaded.
bool canLibompResumeTasks();

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LIBRARIES_LIFETIME_H
