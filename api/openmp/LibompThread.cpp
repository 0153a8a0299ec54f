//===- LibompThread.cpp - Acting as another thread of libomp's ------------===//

#include "api/openmp/LibompThread.h"

#include "common/process/Libomp.h"
#include "common/support/Trace.h"

#include <omp.h>

namespace backhaul::omptarget {

bool isLibompThreadInStorage() {
  MutableArrayRef<char> Storage = getLibomp().getThreadStorage().locate();
  int32_t Number = __kmpc_global_thread_num(nullptr);
  SmallVector<char> Zeros(Storage.size());
  std::ranges::swap_ranges(Storage, Zeros);
  bool FollowsStorage = Number != 0 && __kmpc_global_thread_num(nullptr) == 0;
  std::ranges::swap_ranges(Storage, Zeros);
  return FollowsStorage;
}

InlineHooksTy::SwapTy lendLibompThread() {
  // libomp sets a thread's affinity in the first call that needs it, such as
  // this one. That must not happen on a thread of the program's.
  omp_get_max_threads();
  // A bound team is placed around this thread's CPU, not around the borrower's.
  if (omp_get_proc_bind() != omp_proc_bind_false ||
      !isLibompThreadInStorage()) {
    BACKHAUL_DEBUG("Kernels cannot run inline with these settings of libomp's");
    return nullptr;
  }
  ThreadStorageTy Storage = getLibomp().getThreadStorage();
  return [Storage, Lent = Storage.locate()] {
    std::ranges::swap_ranges(Lent, Storage.locate());
  };
}

} // namespace backhaul::omptarget
