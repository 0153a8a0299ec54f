//===- HostFallback.cpp - What flang's code needs when `if` is false ------===//
//
// When the `if` clause of `target teams distribute parallel do` is false, the
// loop runs on the host in a serialized parallel region. The libomp call with
// which flang distributes the loop cannot find the league from such a region,
// and fails an assertion. This file overrides libomp's __kmpc_fork_call_if to
// fork a region of one thread instead, which is equivalent.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/flang/Libomp.h"

using namespace backhaul::fortran;

extern "C" void __kmpc_fork_call_if(void *Location, int32_t /*NumArguments*/,
                                    ParallelBodyTy Body, int32_t Condition,
                                    void *Shared) {
  if (!Condition)
    __kmpc_push_num_threads(Location, __kmpc_global_thread_num(Location), 1);
  __kmpc_fork_call(Location, 1, Body, Shared);
}
