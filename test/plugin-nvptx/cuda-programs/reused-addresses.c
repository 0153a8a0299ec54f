// The host may free large memory and get other pages at the same address. A
// runtime that kept the old pages registered would go on copying those.
//
// RUN: %cc %s -o %t
// RUN: %t

#include "Inputs/Pattern.h"

#include <sys/mman.h>

/// As free and malloc of a large block, but sure to give \p Address again.
static int *newPages(int *Address, int Length) {
  int *Pages =
      mmap(Address, Length * sizeof *Pages, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | (Address ? MAP_FIXED : 0), -1, 0);
  EXPECT(Pages != MAP_FAILED);
  return Pages;
}

static void increment(int *Data, int Length) {
#pragma omp target teams distribute parallel for map(tofrom : Data[0 : Length])
  for (int I = 0; I < Length; ++I)
    ++Data[I];
}

/// Repeats, since a runtime might register only memory that it sees often.
static void betweenMappings(int *Data, int Length) {
  enum { Repeats = 4 };
  int First = fillAfresh(newPages(Data, Length), Length);
  for (int I = 0; I < Repeats; ++I)
    increment(Data, Length);
  expectCountsUp(Data, Length, First + Repeats);
}

static void whileMapped(int *Data, int Length) {
#pragma omp target data map(to : Data[0 : Length])
  {
    int First = fillAfresh(newPages(Data, Length), Length);
#pragma omp target update to(Data[0 : Length])
    increment(Data, Length);
    newPages(Data, Length);
#pragma omp target update from(Data[0 : Length])
    expectCountsUp(Data, Length, First + 1);
  }
}

int main(void) {
  const int Lengths[] = {50000, 800000, 5000000};
  for (int I = 0; I < COUNT_OF(Lengths); ++I) {
    int *Data = newPages(NULL, Lengths[I]);
    betweenMappings(Data, Lengths[I]);
    betweenMappings(Data, Lengths[I]);
    whileMapped(Data, Lengths[I]);
    munmap(Data, Lengths[I] * sizeof *Data);
  }
}
