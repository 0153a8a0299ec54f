// A host pointer to an indirect function leads to the device's version.
//
// RUN: %cc -fopenmp-version=51 %s -o %t
// RUN: %t

#include "Offload.h"

#pragma omp begin declare target indirect
int addOnDevice(int Value) { return omp_is_initial_device() ? -1 : Value + 1; }
int doubleOnDevice(int Value) {
  return omp_is_initial_device() ? -1 : 2 * Value;
}
#pragma omp end declare target

static int callOnDevice(int (*Function)(int), int Value) {
#pragma omp target map(tofrom : Value)
  Value = Function(Value);
  return Value;
}

int main(void) {
  EXPECT_EQ(callOnDevice(addOnDevice, 20), 21);
  EXPECT_EQ(callOnDevice(doubleOnDevice, 20), 40);
}
