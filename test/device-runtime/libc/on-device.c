// What needs no host gives the host's results, and starts no server.
//
// REQUIRES: gpu
// RUN: %cc %s -o %t -lm
// RUN: %cc -O0 %s -o %t.O0 -lm
// RUN: %cc -D_FORTIFY_SOURCE=2 %s -o %t.fortified -lm
// RUN: %t text && %t.O0 text && %t.fortified text
// RUN: %t heap && %t.O0 heap
// RUN: %t complexNumbers && %t.O0 complexNumbers
// RUN: not %t failAssertion 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: not %t callAbort 2>&1 | FileCheck %s --check-prefix=ABORT
// RUN: not %t.fortified overflow 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: not grep -q __backhaul_channel %t %t.O0 %t.fortified
//
// ASSERT-DAG: checking 3
// ASSERT-DAG: on-device.c:{{.*}}Assertion `Three == 4` failed
// ABORT: the kernel does not call abort
// OVERFLOW: strcpy: {{.*}}the destination is large enough

#include "Expect.h"

#include <assert.h>
#include <complex.h>
#include <ctype.h>
#include <math.h>

enum { NumThreads = 64, TextSize = 512 };

static void describe(char *Text, int N) {
  char Word[16];
  strcpy(Word, N % 2 ? "odd" : "even");
  strcat(Word, " 0x1f");
  Word[0] = toupper(Word[0]);
  double X = ldexp(N + 0.1, 31 * N - 1070);
  snprintf(Text, TextSize, "%-10s|%zu|%+05d|%#lx|%d|%.3f|%.20e|%g|%a", Word,
           strlen(Word), N, strtol(strchr(Word, ' '), NULL, 0),
           !!isdigit('0' + N), X, X, X, X);
}

static void text(void) {
  static char Texts[NumThreads][TextSize];
#pragma omp target teams distribute parallel for map(from : Texts)
  for (int N = 0; N < NumThreads; ++N)
    describe(Texts[N], N);
  for (int N = 0; N < NumThreads; ++N) {
    char Expected[TextSize];
    describe(Expected, N);
    EXPECT_EQ(strcmp(Texts[N], Expected), 0);
  }
}

/// The first block tends to lie at the heap's end, and grows far beyond it.
static void heap(void) {
  int NumWrong = 0;
#pragma omp target map(NumWrong)
  {
    int *Numbers = calloc(1, sizeof(int));
    for (int Count = 1; Count < 1 << 18; Count *= 8) {
      int *Larger = realloc(Numbers, 8 * Count * sizeof(int));
      assert(Larger);
      Numbers = Larger;
      for (int N = 0; N < Count; ++N)
        NumWrong += Numbers[N] != N;
      for (int N = Count; N < 8 * Count; ++N)
        Numbers[N] = N;
    }
    free(Numbers);
  }
  EXPECT_EQ(NumWrong, 0);
}

enum { NumResults = 20 };

static void evaluate(double complex *Results, double complex Z) {
  double complex All[NumResults] = {
      csqrt(Z),  cexp(Z),    clog(Z),  csin(Z),  ccos(Z),  ctan(Z),   csinh(Z),
      ccosh(Z),  ctanh(Z),   casin(Z), cacos(Z), catan(Z), casinh(Z), cacosh(Z),
      catanh(Z), cpow(Z, Z), cabs(Z),  carg(Z),  cproj(Z), cexpf(Z)};
  memcpy(Results, All, sizeof(All));
}

static void complexNumbers(void) {
  double complex Z = -0.75 + 1.25 * I;
  double complex Actual[NumResults];
  double complex Expected[NumResults];
#pragma omp target map(to : Z) map(from : Actual)
  evaluate(Actual, Z);
  evaluate(Expected, Z);
  for (int N = 0; N < NumResults; ++N)
    EXPECT(cabs(Actual[N] - Expected[N]) <
           (N == NumResults - 1 ? 1e-6 : 1e-14));
}

static void failAssertion(void) {
  int Three = 3;
#pragma omp target
  {
    printf("checking %d\n", Three);
    assert(Three == 4);
  }
}

static void callAbort(void) {
#pragma omp target
  abort();
}

static void overflow(void) {
  char Long[] = "too long for it";
#pragma omp target
  {
    char Short[4];
    printf("%s\n", strcpy(Short, Long));
  }
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(text), SCENARIO(heap),
               SCENARIO(complexNumbers), SCENARIO(failAssertion),
               SCENARIO(callAbort), SCENARIO(overflow));
}
