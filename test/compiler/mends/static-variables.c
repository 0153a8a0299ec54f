// A declare-target variable is present and can be updated even if other files,
// or other libraries, cannot name it.
//
// The second unit is this file again, so its variables have the same names.
// RUN: %cc %s -fvisibility=hidden -DSECOND -c -o %t.o
// RUN: %cc %s %t.o -Wall -Wextra -Werror -o %t
// RUN: %t
// RUN: %cxx -x c++ %s -fvisibility=hidden -DSECOND -O0 -g -c -o %t.cxx.o
// RUN: %cxx -x c++ %s -x none %t.cxx.o -foffload-lto -o %t.cxx
// RUN: %t.cxx

#include "Offload.h"

// Clang names a kernel by its file, line and function, so those must differ.
#ifdef SECOND
#define exercise exerciseAgain
#define staticLocal staticLocalAgain
#endif

#pragma omp begin declare target
static int Counter = 1;
static int NeverWritten[4];
static const int Primes[3] = {2, 3, 5};
extern int Hidden;
#pragma omp end declare target

static int Listed = 7;
#pragma omp declare target to(Listed)

static void exercise(int Step) {
  EXPECT(isPresent(&Primes[2]) && deviceCopyOf(&Listed) == 7);
  EXPECT_EQ(deviceCopyOf(&Counter), 1);

  int Index = 2;
  const int *Prime = &Primes[Index];
  NeverWritten[Index] = Step;
#pragma omp target update to(NeverWritten[Index : 1])
#pragma omp target
  Counter += NeverWritten[Index] * *Prime + 9;
  EXPECT_EQ(Counter, 1);
#pragma omp target update from(Counter)
  EXPECT_EQ(Counter, 10 + 5 * Step);

  Listed = Hidden = Step;
#pragma omp target map(always, tofrom : Listed) map(always, to : Hidden)
  Listed += Hidden;
  EXPECT_EQ(Listed, 2 * Step);
}

static void staticLocal(int Step) {
  static int Unlisted = 1, Total[2] = {3, 4};
  static int Alone = 6;
#pragma omp declare target to(Total, Alone)
  Total[0] = Step;
#pragma omp parallel default(none) shared(Total) num_threads(1)
  {
#pragma omp target update to(Total[0 : 1])
  }
#pragma omp target
  Total[1] += Total[0] + Unlisted + Alone;
  EXPECT(Total[1] == 4 && deviceCopyOf(&Total[1]) == Step + 11);
}

static int countCalls(void) {
  static int NumCalls, Unused[3];
#pragma omp declare target to(NumCalls, Unused)
  return ++NumCalls + Unused[1];
}
#pragma omp declare target to(countCalls)

static void staticLocalWithoutValue(void) {
  int OnDevice = 0;
#pragma omp target map(OnDevice)
  OnDevice = countCalls() + countCalls();
  EXPECT_EQ(OnDevice, 1 + 2);
  EXPECT_EQ(countCalls(), 1);
}

void exerciseSecond(void);

#ifdef SECOND
#pragma omp begin declare target
int Hidden;
#pragma omp end declare target

void exerciseSecond(void) {
  exercise(200);
  staticLocal(20);
}
#else
int main(void) {
  exercise(100);
  staticLocal(10);
  staticLocalWithoutValue();
  exerciseSecond();
  EXPECT_EQ(deviceCopyOf(&Counter), 510);
}
#endif
