//===- Arrays.cpp - The arrays, in OpenMP ---------------------------------===//

#include "Arrays.h"
#include "../device.h"

#include <omp.h>

void startDevice() { requireDevice(); }

void *allocateResident(size_t Bytes) {
  auto *Memory = static_cast<char *>(allocate(Bytes));
#pragma omp target enter data map(alloc : Memory[ : Bytes])
  return Memory;
}

template <typename... Types> static void translate(Types *&...Pointers) {
  int Device = omp_get_default_device();
  ((Pointers = static_cast<Types *>(omp_get_mapped_ptr(Pointers, Device))),
   ...);
}

static ArraysTy withDeviceAddresses(ArraysTy D) {
  translate(D.A, D.B, D.X, D.Keys, D.Starts, D.Columns, D.C, D.Y, D.Counts);
  return D;
}

void fillArrays(const ArraysTy &Arrays, long Length) {
  ArraysTy D = withDeviceAddresses(Arrays);
#pragma omp target teams distribute parallel for map(to : D)
  for (long I = 0; I < Length; ++I)
    D.fill(I);
}

void computePartialSums(const ArraysTy &Arrays, long Length, double *Sums) {
  ArraysTy D = withDeviceAddresses(Arrays);
#pragma omp target teams distribute parallel for map(to : D)                   \
    map(from : Sums[ : NumPartialSums])
  for (int Part = 0; Part < NumPartialSums; ++Part)
    Sums[Part] = D.partialSum(Part, Length);
}
