// Reductions in a team and across teams. All values are small integers, so that
// the order of floating-point operations cannot change a result.
//
// REQUIRES: gpu
// RUN: %cxx %{flags} -O0 %s -latomic -o %t-O0.exe
// RUN: %cxx %{flags} -O2 %s -latomic -o %t-O2.exe
// RUN: %{run-each}

#include "Inputs/Teams.h"

#include <complex>

struct Shape {
  int Teams, Threads;
};

static constexpr Shape Shapes[] = {{1, 1},     {1, 33},    {2, 1},
                                   {3, 95},    {33, 64},   {1025, 7},
                                   {700, 256}, {5000, 32}, {100000, 3}};

/// Runs the loop that follows with the teams and threads of `S`.
#define COMBINED_LOOP(S, ...)                                                  \
  PRAGMA(omp target teams distribute parallel for num_teams((S).Teams)         \
             thread_limit((S).Threads) __VA_ARGS__)

// A single thread runs unoptimised code very slowly.
#ifdef __OPTIMIZE__
constexpr int Count = 200003;
#else
constexpr int Count = 2003;
#endif

DEFINE_CHECK(everyOperator) {
  for (Shape S : Shapes) {
    long Sum = 7;
    double Product = 3;
    float Least = 1e9;
    short Greatest = -5;
    unsigned And = ~0u, Or = 0;
    unsigned char Xor = 0;
    bool All = true, Any = false;
    COMBINED_LOOP(
        S, reduction(+ : Sum) reduction(* : Product) reduction(min : Least)
               reduction(max : Greatest) reduction(& : And) reduction(| : Or)
                   reduction(^ : Xor) reduction(&& : All) reduction(|| : Any))
    for (int I = 0; I < Count; ++I) {
      Sum += I;
      Product *= I % (Count / 10) ? 1 : -2;
      Least = I + 4 < Least ? I + 4 : Least;
      Greatest = I % 999 > Greatest ? I % 999 : Greatest;
      And &= ~(1u << I % 20);
      Or |= 1u << I % 20;
      Xor ^= I % 256;
      All = All && I != Count - 1;
      Any = Any || I == 777;
    }
    VERIFY_EQ(Sum, 7 + sumBelow(Count));
    VERIFY_EQ(Product, -3 * 2048);
    VERIFY_EQ(Least, 4);
    VERIFY_EQ(Greatest, 998);
    VERIFY_EQ(And, 0xfff00000);
    VERIFY_EQ(Or, 0xfffffu);
    VERIFY_EQ(Xor, Count % 256);
    VERIFY(!All && Any);
  }
}

DEFINE_CHECK(defaultGeometry) {
  for (int Trips : {0, 1, 31, 129, 4097, 5000011}) {
    double Sum = 1;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
    for (int I = 0; I < Trips; ++I)
      Sum += I;
    VERIFY_EQ(Sum, 1 + sumBelow(Trips));
#pragma omp target teams loop reduction(+ : Sum)
    for (int I = 0; I < Trips; ++I)
      Sum -= I;
    VERIFY_EQ(Sum, 1);
  }
}

DEFINE_CHECK(teamsAlone) {
  for (Shape S : Shapes) {
    long Numbers = 0;
    int Present = 0;
#pragma omp target teams num_teams(S.Teams) reduction(+ : Numbers, Present)
    {
      Numbers += omp_get_team_num();
      ++Present;
    }
    VERIFY_EQ(Numbers, sumBelow(Present));
#pragma omp target
    VERIFY_GRANTED(Present, S.Teams);
  }
}

DEFINE_CHECK(teamsAndInnerLoops) {
  for (Shape S : Shapes) {
    long Total = 0;
#pragma omp target teams distribute num_teams(S.Teams) thread_limit(S.Threads) \
    reduction(+ : Total)
    for (int Row = 0; Row < 2000; ++Row) {
      int Sum = Row;
#pragma omp parallel for reduction(+ : Sum)
      for (int I = 0; I < Row % 100; ++I)
        Sum += I;
      VERIFY_EQ(Sum, Row + sumBelow(Row % 100));
#pragma omp parallel for reduction(+ : Total)
      for (int I = 0; I < 10; ++I)
        Total += Row;
    }
    VERIFY_EQ(Total, 10 * sumBelow(2000));
  }
}

DEFINE_CHECK(worksharingConstructs) {
  for (int Threads : {1, 7, 64, 161}) {
#pragma omp target teams num_teams(3) thread_limit(200)
    {
      long Sum = 0;
      int Most = 0;
#pragma omp parallel num_threads(Threads)
      {
        for (int Round = 1; Round <= 3; ++Round) {
#pragma omp for reduction(+ : Sum) nowait
          for (int I = 0; I < 300; ++I)
            Sum += I;
#pragma omp for reduction(max : Most) schedule(dynamic)
          for (int I = 0; I < 10; ++I)
            Most = Round * I > Most ? Round * I : Most;
          VERIFY_EQ(Sum, Round * sumBelow(300));
          VERIFY_EQ(Most, Round * 9);
#pragma omp barrier
        }
#pragma omp sections reduction(+ : Most)
        {
          Most += 100;
#pragma omp section
          Most += 200;
        }
        VERIFY_EQ(Most, 327);
      }
    }
  }
}

DEFINE_CHECK(everyTeamSize) {
#pragma omp target teams num_teams(2) thread_limit(260)
  for (int Threads = 1; Threads <= 260; Threads += inGPUCode() ? 1 : 37) {
    int Present = 0;
    long Numbers = 0;
#pragma omp parallel num_threads(Threads) reduction(+ : Present, Numbers)
    {
      ++Present;
      Numbers += omp_get_thread_num();
    }
    VERIFY_GRANTED(Present, Threads);
    VERIFY_EQ(Numbers, sumBelow(Present));
  }
}

/// Its size is not a multiple of four bytes.
struct Bytes {
  unsigned char Parts[7];
};

static Bytes operator+(Bytes Left, const Bytes &Right) {
  for (int I = 0; I < 7; ++I)
    Left.Parts[I] += Right.Parts[I];
  return Left;
}

struct Best {
  double Value;
  int Where;
};

static Best better(Best Left, Best Right) {
  if (Left.Value != Right.Value)
    return Left.Value > Right.Value ? Left : Right;
  return Left.Where < Right.Where ? Left : Right;
}

#pragma omp declare reduction(+ : Bytes : omp_out = omp_out + omp_in)          \
    initializer(omp_priv = {})
#pragma omp declare reduction(best:Best : omp_out = better(omp_out, omp_in))   \
    initializer(omp_priv = omp_orig)

DEFINE_CHECK(declaredReductions) {
  for (Shape S : Shapes) {
    Bytes Sums = {};
    Best Winner = {-1, -1};
    COMBINED_LOOP(S, reduction(+ : Sums) reduction(best : Winner))
    for (int I = 0; I < Count; ++I) {
      ++Sums.Parts[I % 7];
      Winner = better(Winner, {static_cast<double>(I % 701), I});
    }
    for (int Part = 0; Part < 7; ++Part)
      VERIFY_EQ(Sums.Parts[Part], (Count + 6 - Part) / 7 % 256);
    VERIFY_EQ(Winner.Value, 700);
    VERIFY_EQ(Winner.Where, 700);
  }
}

#pragma omp declare reduction(+ : std::complex<double> : omp_out += omp_in)

DEFINE_CHECK(complexNumbers) {
  for (Shape S : Shapes) {
    std::complex<double> Sum(1, 2);
    _Complex float Builtin = 0;
    COMBINED_LOOP(S, reduction(+ : Sum, Builtin))
    for (int I = 0; I < Count; ++I) {
      Sum += std::complex<double>(I, -1);
      __real__ Builtin += 1;
      __imag__ Builtin += 2;
    }
    VERIFY_EQ(Sum.real(), 1 + sumBelow(Count));
    VERIFY_EQ(Sum.imag(), 2 - Count);
    VERIFY_EQ(__real__ Builtin, Count);
    VERIFY_EQ(__imag__ Builtin, 2 * Count);
  }
}

/// How many numbers below Count leave the remainder `Bin`.
static int shareOf(int Bin, int Bins) {
  return (Count + Bins - 1 - Bin) / Bins;
}

DEFINE_CHECK(wholeArray) {
  for (Shape S : Shapes) {
    int Bins[13] = {};
    double Sum = 0;
    COMBINED_LOOP(S, reduction(+ : Bins, Sum))
    for (int I = 0; I < Count; ++I) {
      ++Bins[I % 13];
      Sum += 1;
    }
    for (int Bin = 0; Bin < 13; ++Bin)
      VERIFY_EQ(Bins[Bin], shareOf(Bin, 13));
    VERIFY_EQ(Sum, Count);
  }
}

DEFINE_CHECK(constantSection) {
  for (Shape S : Shapes) {
    double Storage[110] = {};
    double *Bins = Storage;
    COMBINED_LOOP(S, reduction(+ : Bins [5:100]) map(Bins[:110]))
    for (int I = 0; I < Count; ++I)
      Bins[5 + I % 100] += 1;
    for (int Bin = -5; Bin < 105; ++Bin)
      VERIFY_EQ(Bins[5 + Bin], Bin >= 0 && Bin < 100 ? shareOf(Bin, 100) : 0);
  }
}

DEFINE_CHECK(sectionInOneTeam) {
#pragma omp target teams num_teams(5) thread_limit(75)
  {
    int Least[12];
    for (int I = 0; I < 12; ++I)
      Least[I] = 1000;
#pragma omp parallel for reduction(min : Least[4 : 8])
    for (int I = 500; I >= 4; --I) {
      int &Cell = Least[4 + I % 8];
      Cell = I < Cell ? I : Cell;
    }
    VERIFY_EQ(Least[3], 1000);
    VERIFY_EQ(Least[4], 8);
    VERIFY_EQ(Least[11], 7);
  }
}

DEFINE_CHECK(kernelsAtTheSameTime) {
  long Sums[8] = {};
  for (int K = 0; K < 8; ++K) {
    long *Sum = &Sums[K];
#pragma omp target teams distribute parallel for reduction(+ : Sum[ : 1])      \
    map(Sum[ : 1]) nowait
    for (int I = 0; I < Count; ++I)
      Sum[0] += I + K;
  }
#pragma omp taskwait
  for (int K = 0; K < 8; ++K)
    VERIFY_EQ(Sums[K], sumBelow(Count) + K * Count);
}

/// Here rounding does depend on the order, which must not vary on a GPU.
DEFINE_CHECK(sameBitsInEveryRun) {
  float First = 0;
  for (int Run = 0; Run < 20; ++Run) {
    float Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
    for (int I = 0; I < 3000000; ++I)
      Sum += (I % 3 ? 1.0f : -1.7f) / (1 + I % 1013);
    if (Run == 0)
      First = Sum;
#pragma omp target
    VERIFY(Sum == First || !inGPUCode());
  }
}
