//===- HostFallback.cpp - What flang's code needs when `if` is false ------===//
//
// A false `if` on `target teams distribute parallel do` runs the loop on the
// host, in a serialized parallel region. Flang shares the loop out with a call
// that cannot find the league from such a region, and libomp asserts. A region
// of one thread means the same, and works.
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
