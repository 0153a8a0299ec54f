// An offload library whose kernel counts its runs on the host.

#pragma omp requires reverse_offload

#include <omp.h>

static int Count;

static int increment(void) { return Count += omp_is_initial_device(); }

/// Returns how often this copy of the library has been asked.
int countOnHost(void) {
  int Result = 0;
#pragma omp target map(from : Result)
  {
    int Reply;
#pragma omp target device(ancestor : 1) map(from : Reply)
    Reply = increment();
    Result = omp_is_initial_device() ? -1 : Reply;
  }
  return Result;
}
