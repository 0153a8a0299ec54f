// Data that the host has too: mapped objects, declare-target variables and the
// host's own globals and functions.
//
// RUN: %cc %s -Wall -Wextra -Werror -o %t
// RUN: %t originals
// RUN: %t declareTarget
// RUN: %t hostGlobals
// RUN: %t globalsOfTheKernel
// RUN: %t staticLocals
// RUN: %t hostOnlyCode
// RUN: not %t absent 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: not %t absentByDefault 2>&1 | FileCheck %s --check-prefix=DEFAULT

#include "Inputs/Language.h"

#include <errno.h>

struct Vector {
  int Size;
  int *Data;
};

static void originals(void) {
  int A[4] = {1, 2, 3, 4}, *Pointer = A;
  struct Vector V = {4, A};
  const size_t Address = (size_t)A;
#pragma omp target map(to : A, V, V.Data[0 : 4])
  {
    A[0] = 10;
    ON_HOST(map(present, tofrom : A)) {
      ENSURE((size_t)A == Address && A[0] == 1);
      A[1] = 20;
    }
    ENSURE(A[1] == 2);
    ON_HOST(map(always, to : A [0:1])) ENSURE(A[0] == 10);
    ON_HOST(map(always, from : A [1:1])) {}
    ENSURE(A[1] == 20);

    int *Third = Pointer + 2;
    ON_HOST(defaultmap(present : aggregate)) {
      ENSURE((size_t)Third == Address + 2 * sizeof(int));
      ENSURE((size_t)V.Data == Address);
      *Third = 30;
    }
    A[3] = 40;
    ON_HOST(firstprivate(A)) {
      ENSURE((size_t)A != Address && A[3] == 40);
      A[3] = -1;
    }
  }
  EXPECT(A[0] == 10 && A[1] == 20 && A[2] == 30 && A[3] == 4);
  EXPECT(V.Data == A);
}

#pragma omp declare target
int Entered = 1;
static int Static = 2;
#pragma omp end declare target
int Linked[2] = {3, 4};
#pragma omp declare target link(Linked)
int DeviceOnly = 5, DeviceOnlyArray[2] = {6, 7};
#pragma omp declare target to(DeviceOnly, DeviceOnlyArray) device_type(nohost)

void useDeviceOnly(void) {
  DeviceOnly = 50;
  ON_HOST() DeviceOnlyArray[1] += DeviceOnly++;
  ENSURE(DeviceOnly == 50 && DeviceOnlyArray[1] == 57);
  ON_HOST(map(DeviceOnly)) DeviceOnly += 1;
  ENSURE(DeviceOnly == 51);
}
#pragma omp declare target to(useDeviceOnly) device_type(nohost)

#pragma omp declare variant(useDeviceOnly) match(device = {kind(nohost)})
void useDeviceOnlyIfPossible(void) {}

static void declareTarget(void) {
#pragma omp target map(to : Linked)
  {
    Entered = 10;
    Linked[0] = 30;
    ON_HOST() ENSURE(Entered++ == 1 && Linked[0] == 3);
    ON_HOST(firstprivate(Entered)) ENSURE(Entered++ == 10);
    ON_HOST() ENSURE(Entered == 2);
    ON_HOST(map(always, tofrom : Entered, Linked)) Entered += Linked[0];
    ENSURE(Entered == 40);

    Static = 20;
    ON_HOST(map(always, tofrom : Static)) Static += 1;
    ENSURE(Static == 21);
    useDeviceOnlyIfPossible();
  }
  EXPECT(Entered == 40 && Linked[0] == 30 && Static == 21);
}

static int Calls;
static int Log[8];
static struct Vector Totals;

#pragma omp declare target
static void logFromDeviceFunction(int Value) {
  ON_HOST() Log[Calls++] = Value;
  ON_HOST(firstprivate(Calls)) ENSURE(Calls-- > 0);
}
#pragma omp end declare target

/// The enclosing kernel must not copy stale values over these.
static void hostGlobals(void) {
  static int Kept[1];
#pragma omp target
  {
    ON_HOST() Log[Calls++] = Kept[0] = 1;
    logFromDeviceFunction(2);
  }
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 100; ++I) {
    ON_HOST() {
#pragma omp atomic
      Totals.Size += I;
    }
  }
  EXPECT(Calls == 2 && Log[0] == 1 && Log[1] == 2 && Kept[0] == 1);
  EXPECT_EQ(Totals.Size, 4950);
}

/// Once device code names a global, the standard rules apply to it.
static void globalsOfTheKernel(void) {
  Calls = 3;
#pragma omp target
  for (int Round = 0; Round < 2; ++Round) {
#pragma omp parallel num_threads(1)
    ON_HOST() {
      Log[Round] = Calls;
      Calls = -1;
    }
    Calls += 1;
  }
  EXPECT(Log[0] == 3 && Log[1] == 4 && Calls == 3);

#pragma omp target firstprivate(Log)
#pragma omp parallel num_threads(1)
  {
    ON_HOST() Log[0] += 10;
    ON_HOST() Calls = Log[0];
  }
  EXPECT(Calls == 13 && Log[0] == 3);
}

static int countOnDevice(void) {
  static int OnDevice[1];
  static const char Name[] = "constant";
  int OnHostToo = 0;
  OnDevice[0] += 1;
  ON_HOST(map(from : OnHostToo)) {
    static int OnHost;
    OnDevice[0] += (int)strlen(Name);
    OnHostToo = ++OnHost;
  }
  return OnDevice[0] * 100 + OnHostToo;
}

static void staticLocals(void) {
#pragma omp target
  {
    ENSURE(countOnDevice() == 901);
    ENSURE(countOnDevice() == 1802);
  }
  EXPECT_EQ(countOnDevice(), 903);
}

static _Thread_local int PerThread;

static int parse(const char *Text) {
  long double Value = strtold(Text, NULL);
  return (int)(Value * 2);
}
#pragma omp declare target to(parse) device_type(host)

#pragma omp declare target
static int useHostFeatures(int Size) {
  int Result = 0;
  ON_HOST(map(from : Result)) {
    int Squares[Size];
#pragma omp parallel for num_threads(2)
    for (int I = 0; I < Size; ++I)
      Squares[I] = I * I;
    // Binds to the region, not to a team that the caller may be in.
#pragma omp for
    for (int I = 0; I < Size; ++I)
      PerThread = Squares[I];
    errno = 0;
    fflush(stderr);
    __asm__ volatile("" : "+a"(PerThread));
#pragma omp critical
    Result = parse("1.5") + PerThread + errno;
  }
  return Result;
}
#pragma omp end declare target

static void hostOnlyCode(void) {
  for (int Offload = 0; Offload < 2; ++Offload) {
#pragma omp target parallel num_threads(2) if (target : Offload)
    ENSURE(useHostFeatures(4) == 12);
  }
}

static void absent(void) {
#pragma omp target
  {
    int Local[4] = {0}, Count = 2;
    // ABSENT: omptarget {{.*}}host-data.c:[[#@LINE+2]]:1 in absent
    // ABSENT-SAME: Local[1:Count]
#pragma omp target device(ancestor : 1) map(present, to : Local[1 : Count])
    Local[1] = 1;
  }
}

static void absentByDefault(void) {
#pragma omp target
  {
    int Unmapped = 0;
    // DEFAULT: omptarget {{.*}}Unmapped
    ON_HOST(defaultmap(present)) Unmapped += 1;
  }
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(originals), SCENARIO(declareTarget),
               SCENARIO(hostGlobals), SCENARIO(globalsOfTheKernel),
               SCENARIO(staticLocals), SCENARIO(hostOnlyCode), SCENARIO(absent),
               SCENARIO(absentByDefault));
}
