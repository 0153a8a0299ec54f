//===- ParallelCopy.h - memcpy on several cores -----------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_PARALLELCOPY_H
#define BACKHAUL_COMMON_PARALLELCOPY_H

#include <cstddef>

namespace backhaul {

/// One core copies at a fifth of the bus's rate, so large copies are shared
/// with up to BACKHAUL_COPY_THREADS - 1 helpers. The caller takes part, and
/// never waits for a helper that has not begun.
void parallelCopy(void *Destination, const void *Source, size_t Size);

} // namespace backhaul

#endif // BACKHAUL_COMMON_PARALLELCOPY_H
