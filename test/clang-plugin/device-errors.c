// Errors that only a device compilation can find.
//
// REQUIRES: toolchain, cpu
// RUN: not %wrapper-cc -fopenmp --offload-arch=sm_90 -nogpulib \
// RUN:   -nogpuinc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not %wrapper-cc -fopenmp --offload-arch=sm_90 -nogpulib \
// RUN:   -nogpuinc -c %s -o %t.o -DLONG_DOUBLE 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LONG-DOUBLE

#pragma omp requires reverse_offload

long double precise(void);

void run(int X, int Y) {
#pragma omp target
  {
#ifdef LONG_DOUBLE
#pragma omp target device(ancestor : 1)
    // LONG-DOUBLE: device-errors.c:[[#@LINE+1]]:{{.*}}error: {{.*}}'long double'
    X = precise();
#else
#ifdef __NVPTX__
    // CHECK: device-errors.c:[[#@LINE+1]]:1: error: the host compilation lacks this region
#pragma omp target device(ancestor : 1)
    X = 1;
#endif

    // CHECK: device-errors.c:[[#@LINE+1]]:1: error: {{.*}}gives it other variables
#pragma omp target device(ancestor : 1)
    {
#ifndef __NVPTX__
      X = 1;
#endif
      Y = 1;
    }
#endif
  }
}
