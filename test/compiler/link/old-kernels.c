// Kernels of both device runtimes run from one image, and a new kernel calls an
// old function that has no OpenMP in it.
//
// REQUIRES: gpu
// RUN: %stock-cc -DOLD_KERNEL -c %s -o %t.old.o
// RUN: %stock-cc -DOLD_LEAF -c %s -o %t.leaf.o
// RUN: %cc %s %t.old.o %t.leaf.o -o %t
// RUN: %t
// RUN: %cc -fno-offload-lto %s %t.old.o %t.leaf.o -o %t.plain
// RUN: %t.plain

#pragma omp begin declare target
int twice(int Value);
#pragma omp end declare target
int oldSum(void);

#if defined(OLD_LEAF)
int twice(int Value) { return 2 * Value; }
#elif defined(OLD_KERNEL)
int oldSum(void) {
  int Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 1000; ++I)
    Sum += twice(I);
  return Sum;
}
#else
int main(void) {
  int Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 2000; ++I)
    Sum += twice(I);
  return Sum != 1999 * 2000 || oldSum() != 999 * 1000;
}
#endif
