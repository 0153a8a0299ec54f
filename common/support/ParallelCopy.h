//===- ParallelCopy.h - memcpy on several cores -----------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_PARALLELCOPY_H
#define BACKHAUL_COMMON_SUPPORT_PARALLELCOPY_H

#include <cstddef>

namespace backhaul {

/// Streaming (non-temporal) stores bypass the cache. They are faster if a
/// device reads the data next, which is slow from a core's cache, or if the
/// data would not fit in the cache anyway.
enum class StoresTy : bool { Cached, Streaming };

/// A memcpy that shares large copies with up to BACKHAUL_COPY_THREADS - 1
/// helper threads, since one core reaches only a fifth of the bus's bandwidth.
/// The caller copies too, and never waits for a helper that has not started on
/// a piece.
void parallelCopy(void *Destination, const void *Source, size_t Size,
                  StoresTy Stores = StoresTy::Cached);

} // namespace backhaul

#endif // BACKHAUL_COMMON_SUPPORT_PARALLELCOPY_H
