// Small copies are packed and large ones staged. With slow streams, a buffer
// that is used again too soon gives wrong data.
//
// REQUIRES: double
// RUN: %cc %s -o %t
// RUN: %t
// RUN: env CUDA_DOUBLE_DELAY_US=300 %t

#include "Inputs/Double.h"

static int64_t countCopies(void) {
  return tally("cuMemcpyHtoDAsync") + tally("cuMemcpyDtoHAsync") +
         tally("cuMemcpyAsync") + tally("cuMemcpy2DAsync") +
         tally("backhaul_copy_segments");
}

static void fill(unsigned char *Bytes, int Size, int Seed) {
  for (int I = 0; I < Size; ++I)
    Bytes[I] = (I + Seed) % 251;
}

#pragma omp declare target
static void increment(unsigned char *Bytes, int Size) {
  for (int I = 0; I < Size; ++I)
    Bytes[I] = (Bytes[I] + 1) % 251;
}
#pragma omp end declare target

static void expectFilled(const unsigned char *Bytes, int Size, int Seed) {
  for (int I = 0; I < Size; ++I)
    EXPECT_EQ(Bytes[I], (I + Seed) % 251);
}

static void packsARegionsItems(void) {
  int A = 1, B = 2, C = 3, D = 4, E = 5;
  int64_t Before = countCopies();
#pragma omp target map(tofrom : A, B, C, D, E)
  A = B = C = D = E = A + B + C + D + E;
  EXPECT_EQ(countCopies() - Before, 2);
  EXPECT_EQ(A + B + C + D + E, 75);
}

/// Rows at equal distances go as one rectangle.
static void combinesRows(void) {
  enum { NumRows = 1000, Width = 24, Pitch = 100 };
  static unsigned char Bytes[NumRows][Pitch];
  fill(Bytes[0], sizeof Bytes, 0);
#pragma omp target data map(to : Bytes)
  {
    fill(Bytes[0], sizeof Bytes, 1);
    int64_t Before = countCopies();
#pragma omp target update to(Bytes[0 : NumRows : 1][0 : Width])
    EXPECT(countCopies() - Before < 5);
#pragma omp target update from(Bytes)
  }
  for (int I = 0; I < NumRows; ++I) {
    expectFilled(Bytes[I], Width, I * Pitch + 1);
    expectFilled(Bytes[I] + Width, Pitch - Width, I * Pitch + Width);
  }
}

static void roundTrip(unsigned char *Bytes, int Size) {
  fill(Bytes, Size, Size);
#pragma omp target map(tofrom : Bytes[0 : Size])
  increment(Bytes, Size);
  expectFilled(Bytes, Size, Size + 1);
}

/// Around the limits of a segment, a snapshot, a piece and the whole ring.
static void stagesPageableMemory(void) {
  static unsigned char Bytes[9 * MiB + 4];
  const int Sizes[] = {2 * KiB + 1,   32 * KiB, 32 * KiB + 1,
                       256 * KiB + 1, MiB - 1,  9 * MiB + 1};
  int64_t Unstaged = tally("cuMemcpyAsync");
  for (int I = 0; I < COUNT_OF(Sizes); ++I)
    roundTrip(Bytes + 3, Sizes[I]);
  EXPECT_EQ(tally("cuMemcpyAsync"), Unstaged);
}

static void copiesPinnedMemoryDirectly(void) {
  unsigned char *Bytes = omp_alloc(3 * MiB, llvm_omp_target_host_mem_alloc);
  int64_t Before = countCopies();
  roundTrip(Bytes + 1, 2 * MiB);
  EXPECT_EQ(countCopies() - Before, 2);
  omp_free(Bytes, llvm_omp_target_host_mem_alloc);
}

static void copiesBetweenDevicesDirectly(void) {
  static unsigned char Bytes[MiB];
  void *First = omp_target_alloc(MiB, 0), *Second = omp_target_alloc(MiB, 1);
  fill(Bytes, MiB, 5);
  copyToDevice(First, Bytes, MiB);
  int64_t Before = countCopies();
  EXPECT_EQ(omp_target_memcpy(Second, First, MiB - 1, 0, 1, 1, 0), 0);
  EXPECT_EQ(omp_target_memcpy(First, Second, MiB - 1, 0, 0, 0, 1), 0);
  EXPECT_EQ(countCopies() - Before, 2);
  EXPECT_EQ(tally("cuCtxEnablePeerAccess"), 2);
  copyFromDevice(Bytes, First, MiB);
  expectFilled(Bytes, MiB - 1, 6);
  omp_target_free(First, 0);
  omp_target_free(Second, 1);
}

int main(void) {
  runOn(0);
  packsARegionsItems();
  combinesRows();
  stagesPageableMemory();
  copiesPinnedMemoryDirectly();
  copiesBetweenDevicesDirectly();
}
