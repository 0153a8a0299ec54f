// Only a file that uses streams or exit calls the host, and its printf then
// does so too.
//
// REQUIRES: toolchain, cpu
// DEFINE: %{gpu} = %wrapper-cc -fopenmp --offload-arch=sm_90 -nogpuinc \
// DEFINE:   --offload-device-only -S -emit-llvm %s -o -
// DEFINE: %{driver} = FileCheck %s --check-prefix=DRIVER \
// DEFINE:   --implicit-check-not=__backhaul_channel
// DEFINE: %{host} = FileCheck %s --check-prefix=HOST \
// DEFINE:   --implicit-check-not=@vprintf
// RUN: %{gpu} -O0 | %{driver}
// RUN: %{gpu} -O2 -D_FORTIFY_SOURCE=2 | %{driver}
// RUN: %{gpu} -O0 -DUSE_STREAMS | %{host}
// RUN: %{gpu} -O2 -D_FORTIFY_SOURCE=2 -DUSE_STREAMS | %{host}
//
// DRIVER-DAG: call {{.*}}@vprintf(
// DRIVER-DAG: call {{.*}}@__assertfail(
// DRIVER-DAG: define internal {{.*}}@vsnprintf(
//
// HOST: @__backhaul_channel =
// HOST: define internal {{.*}}@vfprintf(

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void report(char *Name, size_t Size) {
#pragma omp target map(Name[ : Size])
  {
    assert(strlen(Name) < Size);
    if (snprintf(Name, Size, "%zu", Size) < 0)
      abort();
    printf("%s\n", Name);
#ifdef USE_STREAMS
    puts(Name);
#endif
  }
}
