// Copies of any size and alignment are exact, touch nothing around them, and
// are done with the host's buffer when the construct returns.
//
// RUN: %cc %s -o %t
// RUN: %t

#include "Offload.h"

#include <sys/mman.h>

enum { KiB = 1024, MiB = 1024 * KiB, Margin = 64, Untouched = 0xEE };

/// Differs between offsets a power of two apart, so misplaced chunks show.
static unsigned char pattern(size_t Index, unsigned Seed) {
  return (((unsigned)Index + Seed) * 2654435761U) >> 24;
}

static void fill(unsigned char *Data, size_t Size, unsigned Seed) {
  for (size_t I = 0; I < Size; ++I)
    Data[I] = pattern(I, Seed);
}

static void expectFilled(const unsigned char *Data, size_t Size,
                         unsigned Seed) {
  size_t Wrong = 0;
  for (size_t I = 0; I < Size; ++I)
    Wrong += Data[I] != pattern(I, Seed);
  EXPECT_EQ(Wrong, 0);
}

/// Turns one pattern into the next on the device, keeping any damage.
static void advance(unsigned char *Data, size_t Size, unsigned Seed) {
#pragma omp target teams distribute parallel for map(tofrom : Data[0 : Size])
  for (size_t I = 0; I < Size; ++I)
    Data[I] ^= pattern(I, Seed) ^ pattern(I, Seed + 1);
}

static void roundTrip(size_t Size, size_t Offset) {
  unsigned char *Buffer = malloc(Margin + Offset + Size + Margin);
  EXPECT(Buffer);
  unsigned char *Data = Buffer + Margin + Offset;
  memset(Data - Margin, Untouched, Margin);
  memset(Data + Size, Untouched, Margin);
  fill(Data, Size, Size);
  advance(Data, Size, Size);
  expectFilled(Data, Size, Size + 1);
  for (int I = 0; I < Margin; ++I)
    EXPECT(Data[-1 - I] == Untouched && Data[Size + I] == Untouched);
  free(Buffer);
}

static void updateOfTheMiddle(size_t Size) {
  unsigned char *Data = malloc(3 + Size + 3);
  EXPECT(Data);
  memset(Data, Untouched, 3 + Size + 3);
#pragma omp target data map(tofrom : Data[0 : 3 + Size + 3])
  {
    memset(Data, 0, 3 + Size + 3);
    fill(Data + 3, Size, 5);
#pragma omp target update to(Data[3 : Size])
    memset(Data, 0, 3 + Size + 3);
  }
  expectFilled(Data + 3, Size, 5);
  EXPECT(Data[2] == Untouched && Data[3 + Size] == Untouched);
  free(Data);
}

/// A late read of the buffer would see zeros or fault.
static void hostBufferDisappears(size_t Size) {
  unsigned char *Data = mmap(NULL, Size, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(Data != MAP_FAILED);
  fill(Data, Size, 7);
#pragma omp target enter data map(to : Data[0 : Size])
  EXPECT(mmap(Data, Size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
              -1, 0) == Data);
  advance(Data, Size, 7);
  EXPECT_EQ(mprotect(Data, Size, PROT_READ | PROT_WRITE), 0);
#pragma omp target exit data map(from : Data[0 : Size])
  expectFilled(Data, Size, 8);
  munmap(Data, Size);
}

/// Staging buffers are reused many times with no kernel in between.
static void manyUpdatesInARow(void) {
  enum { Pieces = 2000, PieceSize = 1001 };
  static unsigned char Data[Pieces][PieceSize];
#pragma omp target data map(from : Data)
  for (int I = 0; I < Pieces; ++I) {
    fill(Data[I], PieceSize, I);
#pragma omp target update to(Data[I : 1])
    memset(Data[I], 0, PieceSize);
  }
  for (int I = 0; I < Pieces; ++I)
    expectFilled(Data[I], PieceSize, I);
}

int main(void) {
  for (size_t Size = 1; Size <= 17; ++Size)
    for (size_t Offset = 0; Offset < 9; ++Offset)
      roundTrip(Size, Offset);
  // Thresholds and chunk sizes are powers of two.
  for (size_t Size = 32; Size <= 4UL * MiB; Size *= 2) {
    roundTrip(Size - 1, 1);
    roundTrip(Size, 0);
    roundTrip(Size + 1, 7);
  }
  roundTrip(37UL * MiB + 12345, 3);
  for (size_t Size = 5; Size < 10UL * MiB; Size *= 11) {
    updateOfTheMiddle(Size);
    hostBufferDisappears(Size);
  }
  manyUpdatesInARow();
}
