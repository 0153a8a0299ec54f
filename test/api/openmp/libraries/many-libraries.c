// A process can have more offload libraries than it may have open files.
//
// REQUIRES: cpu
// RUN: %cc -fPIC -shared %S/Inputs/counter.c -o %t.so
// RUN: %cc %s -o %t
// RUN: for Number in $(seq 300); do cp %t.so copy-$Number.so; done
// RUN: ulimit -n 200 && %t && rm copy-*.so

#include "Inputs/Library.h"

int main(void) {
  for (int Number = 1; Number <= 300; ++Number) {
    char Path[32];
    snprintf(Path, sizeof Path, "./copy-%d.so", Number);
    EXPECT_EQ(callLibrary(openLibrary(Path), "bump"), 101);
  }
  return 0;
}
