// Under `backhaul run`, a program keeps the libomp that it was linked with, and
// the process has no other. That holds however the program is started, and the
// routines that libomp only forwards still reach the runtime.
//
// A sanitized runtime cannot be preloaded into a shell.
// REQUIRES: cpu
// UNSUPPORTED: asan, tsan
//
// RUN: %stock-cc %s -o %t
// RUN: %stock-cc -shared -fPIC %s -o %t.so
// RUN: %host-cc %S/Inputs/opener.c -ldl -o %t.opener
// RUN: ldd %t | awk '/libomp\./ { print $3 }' | xargs realpath > %t.linked
// RUN: %backhaul run %t | diff - %t.linked
// RUN: %backhaul run sh -c %t | diff - %t.linked
// RUN: %backhaul run %t.opener %t.so | diff - %t.linked
//
// The runtime itself must not bring a libomp along.
// RUN: ldd %build/lib/backhaul/libbackhaul.so | not grep libomp

#define _GNU_SOURCE
#include "Offload.h"

#include <dlfcn.h>
#include <link.h>

static int printIfLibomp(struct dl_phdr_info *Object, size_t Size, void *Data) {
  (void)Size, (void)Data;
  if (!strstr(Object->dlpi_name, "/libomp."))
    return 0;
  char *Path = realpath(Object->dlpi_name, NULL);
  puts(Path);
  free(Path);
  return 0;
}

int main(void) {
  EXPECT(dlsym(RTLD_DEFAULT, "backhaul_unregister"));
  EXPECT(omp_get_num_devices() > 0);

  int OnDevice = 0;
#pragma omp target map(from : OnDevice) nowait
  OnDevice = !omp_is_initial_device();
#pragma omp taskwait
  EXPECT(OnDevice);

  omp_interop_t Object = omp_interop_none;
#pragma omp interop init(targetsync : Object) device(1)
  int Code = 0;
  EXPECT_EQ(omp_get_interop_int(Object, omp_ipr_device_num, &Code), 1);
#pragma omp interop destroy(Object) device(1)

  return dl_iterate_phdr(printIfLibomp, NULL);
}
