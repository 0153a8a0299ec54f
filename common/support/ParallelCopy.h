//===- ParallelCopy.h - memcpy on several cores -----------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_PARALLELCOPY_H
#define BACKHAUL_COMMON_SUPPORT_PARALLELCOPY_H

#include <cstddef>

namespace backhaul {

/// Streaming stores bypass the cache. That pays where a device reads the data
/// next, which is slow from a core's cache, or where it would not fit anyway.
enum class StoresTy : bool { Cached, Streaming };

/// One core copies at a fifth of the bus's rate, so large copies are shared
/// with up to BACKHAUL_COPY_THREADS - 1 helpers. The caller takes part, and
/// never waits for a helper that has not begun.
void parallelCopy(void *Destination, const void *Source, size_t Size,
                  StoresTy Stores = StoresTy::Cached);

} // namespace backhaul

#endif // BACKHAUL_COMMON_SUPPORT_PARALLELCOPY_H
