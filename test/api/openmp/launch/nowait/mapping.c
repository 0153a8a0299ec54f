// A deferred construct outlives the call that started it, and with that the
// compiler's argument arrays. Its maps must come out as an undeferred one's do.
//
// RUN: %cc %s -o %t
// RUN: %t
// RUN: env LIBOMP_USE_HIDDEN_HELPER_TASK=0 %t

#include "Offload.h"

enum { Tasks = 40, Size = 3000 };

struct Vector {
  int Sum;
  int *Data;
};
#pragma omp declare mapper(struct Vector V) map(V, V.Data[0 : Size])

static int Cells[Tasks][Size], Weights[Size];
static struct Vector Vectors[Tasks];

static void weigh(struct Vector *V, const int *Factors) {
  V->Sum = 0;
  for (int I = 0; I < Size; ++I)
    V->Sum += V->Data[I] *= Factors[I];
}

/// The tasks overlap, and all of them map `Weights`.
static void runRound(int Factor) {
  for (int I = 0; I < Size; ++I)
    Weights[I] = Factor;
  for (int T = 0; T < Tasks; ++T) {
    struct Vector *V = &Vectors[T];
    V->Data = Cells[T];
    for (int I = 0; I < Size; ++I)
      Cells[T][I] = T;
#pragma omp target nowait map(tofrom : V[0 : 1]) map(to : Weights)
    weigh(V, Weights);
  }
#pragma omp taskwait
  EXPECT(!isPresent(Weights));
  for (int T = 0; T < Tasks; ++T) {
    EXPECT(Vectors[T].Data == Cells[T]);
    EXPECT_EQ(Vectors[T].Sum, T * Factor * Size);
    EXPECT_EQ(Cells[T][Size - 1], T * Factor);
    EXPECT(!isPresent(&Vectors[T]) && !isPresent(Cells[T]));
  }
}

/// Whichever task ends last copies the total back.
static void sharedTotal(void) {
  int Total = 0;
  for (int T = 0; T < 10 * Tasks; ++T) {
#pragma omp target nowait map(tofrom : Total)
#pragma omp atomic update
    ++Total;
  }
#pragma omp taskwait
  EXPECT_EQ(Total, 10 * Tasks);
}

int main(void) {
  for (int Factor = 2; Factor < 5; ++Factor)
    runRound(Factor);
  sharedTotal();
}
