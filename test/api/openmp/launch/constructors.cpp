// Device constructors run by priority before the first region, and device
// destructors run once, in the opposite order, after the last.
//
// RUN: %cxx %s -o %t
// RUN: %t | FileCheck %s --match-full-lines --implicit-check-not=destructor
//
// CHECK:      main returns
// CHECK-NEXT: destructor of the object: 43
// CHECK-NEXT: destructor 3000
// CHECK-NEXT: destructor 200

#include "Offload.h"

#pragma omp begin declare target
int Digits = 0;

struct Resource {
  Resource() : Value(42) { Digits = 10 * Digits + 4; }
  ~Resource() {
    if (!omp_is_initial_device())
      printf("destructor of the object: %d\n", Value);
  }
  int Value;
};
Resource Object;
#pragma omp end declare target

// As text, these priorities would sort differently.
#pragma omp begin declare target device_type(nohost)
[[gnu::constructor(1000)]] void third() { Digits = 10 * Digits + 3; }
[[gnu::constructor(150)]] void first() { Digits = 10 * Digits + 1; }
[[gnu::constructor(999)]] void second() { Digits = 10 * Digits + 2; }
[[gnu::destructor(200)]] void last() { printf("destructor %d\n", 200); }
[[gnu::destructor(3000)]] void earlier() { printf("destructor %d\n", 3000); }
#pragma omp end declare target

int main() {
  // The first use is a copy, which must also come after the constructors.
#pragma omp target update from(Digits)
  EXPECT_EQ(Digits, 1234);
#pragma omp target
  ++Object.Value;
  EXPECT_EQ(deviceCopyOf(&Digits), 1234);
  EXPECT_EQ(Object.Value, 42);
  puts("main returns");
}
