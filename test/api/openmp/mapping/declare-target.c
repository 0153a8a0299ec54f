// Declare-target variables are present for good; `link` ones only while mapped.
//
// RUN: %cc %s %S/Inputs/other-unit.c -o %t
// RUN: %t

#include "Offload.h"

#pragma omp begin declare target
int Table[4] = {1, 2, 3, 4};
int Zeroed[100000];
const int Primes[3] = {2, 3, 5};
int *Cursor;
extern int Shared;
static int SameName = 100;
#pragma omp end declare target

int Linked[4] = {1, 2, 3, 4};
#pragma omp declare target link(Linked)

int bumpOtherUnit(void);

static int readLinked(int Index) { return Linked[Index]; }

int twice(int X) { return 2 * X; }
#pragma omp declare target to(twice) indirect

static void startFromTheirInitialisers(void) {
  Table[0] = Zeroed[99999] = -1;
  EXPECT(isPresent(&Table[3]));
  EXPECT_EQ(deviceCopyOf(&Table[0]), 1);
  EXPECT_EQ(deviceCopyOf(&Zeroed[99999]), 0);
  int Index = 2, Result = 0;
#pragma omp target map(from : Result)
  Result = twice(Primes[Index]);
  EXPECT_EQ(Result, 10);
}

static void moveOnlyOnRequest(void) {
  Table[1] = 20;
#pragma omp target map(tofrom : Table)
  Table[1] += 100;
  EXPECT_EQ(Table[1], 20);
#pragma omp target exit data map(from : Table)
#pragma omp target exit data map(delete : Table)
  EXPECT_EQ(Table[1], 20);
  EXPECT_EQ(deviceCopyOf(&Table[1]), 102);

#pragma omp target update to(Table[1 : 1])
#pragma omp target map(always, from : Table[2 : 1])
  Table[2] = Table[0] + Table[1];
  EXPECT_EQ(Table[2], 21);
  EXPECT_EQ(Table[0], -1);
}

static void pointerIsAttached(void) {
  int Data[2] = {1, 2};
  Cursor = Data;
#pragma omp target enter data map(to : Cursor[0 : 2])
#pragma omp target
  Cursor[1] += 10;
#pragma omp target update from(Cursor)
  EXPECT(Cursor == Data);
#pragma omp target exit data map(from : Cursor[0 : 2])
  EXPECT_EQ(Data[1], 12);
  EXPECT(!isPresent(Data));
  Cursor = NULL;
}

static void linkFollowsItsMapping(void) {
  for (int Round = 0; Round < 3; ++Round) {
    EXPECT(!isPresent(Linked));
    Linked[2] = Round;
#pragma omp target map(tofrom : Linked)
    Linked[3] = readLinked(2) + 10;
    EXPECT_EQ(Linked[3], Round + 10);
  }
  int Seen = 0;
#pragma omp target data map(to : Linked[1 : 2])
  {
    Linked[1] = 50;
#pragma omp target update to(Linked[1 : 1])
#pragma omp target map(from : Seen)
    Seen = readLinked(1);
  }
  EXPECT_EQ(Seen, 50);
}

static void acrossTranslationUnits(void) {
#pragma omp target
  Shared += ++SameName;
  EXPECT_EQ(bumpOtherUnit(), 308);
#pragma omp target update from(Shared)
  EXPECT_EQ(Shared, 108);
}

int main(void) {
  startFromTheirInitialisers();
  moveOnlyOnRequest();
  pointerIsAttached();
  linkFollowsItsMapping();
  acrossTranslationUnits();
}
