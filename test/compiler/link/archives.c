// A program whose objects all come from archives keeps its device image.
//
// REQUIRES: wrappers
// RUN: %cc -DLIBRARY -c %s -o %t.cube.o
// RUN: %cc -c %s -o %t.main.o
// RUN: ar rcsD libcube.a %t.cube.o && ar rcsD libmain.a %t.main.o
// RUN: %cc libmain.a -L. -lcube -o %t
// RUN: %t

// The same with and without LTO, whichever is the device's default.
// RUN: %cc -DLIBRARY -fno-offload-lto -c %s -o %t.cube-plain.o
// RUN: %cc -foffload-lto -c %s -o %t.main-lto.o
// RUN: ar rcsD libmixed.a %t.main-lto.o %t.cube-plain.o
// RUN: %cc libmixed.a -o %t.mixed
// RUN: %t.mixed

#include <omp.h>

#pragma omp begin declare target
int cube(int Side);
#pragma omp end declare target

#ifdef LIBRARY
int cube(int Side) { return Side * Side * Side; }
#else
int main(void) {
  int Value = 0, OnHost = 1;
#pragma omp target map(from : Value, OnHost)
  Value = cube(7), OnHost = omp_is_initial_device();
  return Value != 343 || OnHost;
}
#endif
