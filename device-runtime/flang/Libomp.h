//===- Libomp.h - The part of libomp that only compilers see ----*- C++ -*-===//

#ifndef BACKHAUL_DEVICE_RUNTIME_FLANG_LIBOMP_H
#define BACKHAUL_DEVICE_RUNTIME_FLANG_LIBOMP_H

#include <cstdint>

namespace backhaul::fortran {

/// Flang packs a parallel region's variables into at most one argument.
using ParallelBodyTy = void (*)(int32_t *Thread, int32_t *Bound, void *Shared);

extern "C" {
int32_t __kmpc_global_thread_num(void *Location);
void __kmpc_barrier(void *Location, int32_t Thread);
void __kmpc_push_num_threads(void *Location, int32_t Thread, int32_t Count);
void __kmpc_fork_call(void *Location, int32_t NumArguments, ParallelBodyTy Body,
                      ...);

void *__kmpc_omp_task_alloc(void *Location, int32_t Thread, int32_t Flags,
                            uint64_t Size, uint64_t SharedSize, void *Body);
void __kmpc_omp_task_begin_if0(void *Location, int32_t Thread, void *Task);
void __kmpc_omp_task_complete_if0(void *Location, int32_t Thread, void *Task);
/// The limit lasts until the current task ends. A limit of zero is ignored.
void __kmpc_set_thread_limit(void *Location, int32_t Thread, int32_t Limit);
}

} // namespace backhaul::fortran

#endif // BACKHAUL_DEVICE_RUNTIME_FLANG_LIBOMP_H
