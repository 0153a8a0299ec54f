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
         tally("cuMemcpyAsync") + tally("backhaul_copy_segments");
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

struct Row {
  unsigned char *Bytes;
  int Size;
};
#pragma omp declare mapper(struct Row R) map(R, R.Bytes[0 : R.Size])

/// More items and bytes than one packet holds, of every size and alignment.
static void packsADeepCopy(void) {
  enum { NumRows = 1500, MaxSize = 300 };
  static unsigned char Bytes[NumRows][MaxSize + 17];
  static struct Row Rows[NumRows];
  for (int I = 0; I < NumRows; ++I) {
    Rows[I] = (struct Row){Bytes[I], 1 + I % MaxSize};
    fill(Rows[I].Bytes, Rows[I].Size, I);
  }
  int64_t Before = countCopies();
#pragma omp target map(tofrom : Rows[0 : NumRows])
  for (int I = 0; I < NumRows; ++I)
    increment(Rows[I].Bytes, Rows[I].Size);
  EXPECT(countCopies() - Before < NumRows / 50);
  for (int I = 0; I < NumRows; ++I)
    expectFilled(Rows[I].Bytes, Rows[I].Size, I + 1);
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
  packsADeepCopy();
  stagesPageableMemory();
  copiesPinnedMemoryDirectly();
  copiesBetweenDevicesDirectly();
}
