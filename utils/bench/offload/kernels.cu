//===- kernels.cu - The kernels that workloads.c launches -----------------===//

extern "C" __global__ void doNothing() {}

extern "C" __global__ void spin(long Cycles) {
  for (long Start = clock64(); clock64() - Start < Cycles;) {
  }
}

extern "C" __global__ void add(long *Value, long Amount) { *Value += Amount; }
