// Errors that only a device compilation can find.
//
// REQUIRES: toolchain, cpu
// RUN: not %wrapper-cc -fopenmp --offload-arch=sm_90 -nogpulib \
// RUN:   -nogpuinc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not %wrapper-cc -fopenmp --offload-arch=sm_90 -nogpulib \
// RUN:   -nogpuinc -c %s -o %t.o -DHOST_FEATURES 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LACKS --implicit-check-not=error:

#pragma omp requires reverse_offload

long double Precise, precise(void);
_Thread_local int PerThread;

void run(int X, int Y) {
#pragma omp target
  {
#ifdef HOST_FEATURES
#pragma omp target device(ancestor : 1)
    Precise = precise() + PerThread;
    // LACKS: device-errors.c:[[#@LINE+1]]:{{.*}}error: {{.*}}'long double'
    X = Precise;
    // LACKS: device-errors.c:[[#@LINE+1]]:{{.*}}error: {{.*}}thread-local
    Y = PerThread;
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
