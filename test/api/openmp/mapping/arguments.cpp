// Kernel arguments: private copies of every size and alignment, and many at
// once.
//
// RUN: %cxx %s -o %t
// RUN: %t

#include "Offload.h"

#include <cstdint>

static void scalars() {
  char Byte = -3;
  short Half = -300;
  long Wide = 1L << 40;
  float Single = 0.5F;
  double Double = 0.25;
  long Sum = 0;
#pragma omp target map(from : Sum)
  {
    Sum = Byte + Half + Wide + static_cast<long>(8 * (Single + Double));
    Wide = 0;
  }
  EXPECT_EQ(Sum, Wide - 297);
}

template <int Size> static void aggregate() {
  static unsigned char First[Size], Second[Size];
  for (int I = 0; I < Size; ++I)
    Second[I] = (First[I] = I % 251) + 1;
  int Wrong = 0;
#pragma omp target firstprivate(First, Second) map(tofrom : Wrong)
  for (int I = 0; I < Size; ++I) {
    Wrong += First[I] != I % 251 || Second[I] != I % 251 + 1;
    First[I] = 255;
  }
  EXPECT_EQ(Wrong, 0);
  EXPECT_EQ(First[0], 0);
  EXPECT(!isPresent(First));
}

static void privateCopyIgnoresTheMapping() {
  int A[2] = {1, 2};
  int Seen = 0;
#pragma omp target data map(to : A)
  {
    A[1] = 20;
#pragma omp target firstprivate(A) map(from : Seen)
    Seen = A[1]++;
    EXPECT_EQ(Seen, 20);
    EXPECT_EQ(deviceCopyOf(&A[1]), 2);
  }
}

template <int Alignment> static void overAligned() {
  struct alignas(Alignment) Block {
    long Value;
  };
  Block Mapped{1}, Private{2};
  char Odd[3] = {3, 4, 5}, MappedOdd[5] = {6};
  std::uintptr_t Address = 1;
#pragma omp target map(to : MappedOdd) map(Mapped) map(from : Address)         \
    firstprivate(Odd, Private)
  {
    Address = reinterpret_cast<std::uintptr_t>(&Mapped);
    Mapped.Value += Private.Value + Odd[2] + MappedOdd[0];
  }
  EXPECT_EQ(Address % Alignment, 0);
  EXPECT_EQ(Mapped.Value, 14);
}

#define TEN(F, P)                                                              \
  F(P##0)                                                                      \
  F(P##1) F(P##2) F(P##3) F(P##4) F(P##5) F(P##6) F(P##7) F(P##8) F(P##9)
#define FIFTY(F) TEN(F, 1) TEN(F, 2) TEN(F, 3) TEN(F, 4) TEN(F, 5)
#define DECLARE(N) int Scalar##N = (N), Array##N[1] = {1000};
#define ADD(N) Array##N[0] += Scalar##N;
#define VERIFY(N) EXPECT_EQ(Array##N[0], 1000 + (N));

static void hundredArguments() {
  FIFTY(DECLARE);
#pragma omp target
  {
    FIFTY(ADD);
  }
  FIFTY(VERIFY);
}

int main() {
  scalars();
  aggregate<1>();
  aggregate<13>();
  aggregate<1025>();
  aggregate<5000>();
  privateCopyIgnoresTheMapping();
  overAligned<16>();
  overAligned<64>();
  overAligned<256>();
  overAligned<4096>();
  hundredArguments();
}
