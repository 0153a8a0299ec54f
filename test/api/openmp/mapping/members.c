// Members of one structure share storage and a count, but move separately.
//
// RUN: %cc %s -o %t
// RUN: %t

#include "Offload.h"

#include <stdint.h>

struct Record {
  int Before, In, Gap, Out, Items[4], After;
};

static void eachMemberHasItsDirection(void) {
  struct Record R = {1, 2, 3, 4, {5, 6, 7, 8}, 9};
#pragma omp target map(to : R.In) map(from : R.Out) map(tofrom : R.Items[1 : 2])
  {
    R.Out = R.In + R.Items[1];
    R.In = -1;
    R.Items[2] += 10;
  }
  struct Record Expected = {1, 2, 3, 8, {5, 6, 17, 8}, 9};
  EXPECT_EQ(memcmp(&R, &Expected, sizeof R), 0);
}

static void oneConstructCountsOnce(void) {
  struct Record R = {.In = 1, .Out = 2};
#pragma omp target enter data map(to : R.In, R.Out)
  EXPECT(!isPresent(&R.Before));
  EXPECT(!isPresent(&R.After));
  R.In = R.Out = 0;
#pragma omp target enter data map(to : R.In, R.Out)
#pragma omp target exit data map(from : R.In, R.Out)
  EXPECT_EQ(R.In + R.Out, 0);
#pragma omp target exit data map(from : R.In, R.Out)
  EXPECT_EQ(R.In, 1);
  EXPECT_EQ(R.Out, 2);
  EXPECT(!isPresent(&R.In));
}

static void membersOfAMappedWhole(void) {
  struct Record R = {.In = 1, .Gap = 2, .Out = 3};
#pragma omp target data map(tofrom : R)
  {
    R.In = R.Gap = R.Out = 10;
#pragma omp target map(always, to : R.In) map(tofrom : R.Out)
    R.Out += R.In;
    EXPECT_EQ(R.Out, 10);
#pragma omp target update from(R.Out)
    EXPECT_EQ(R.Out, 13);
    EXPECT_EQ(R.Gap, 10);
  }
  EXPECT_EQ(R.Gap, 2);
}

static void deletingMembers(void) {
  struct Record R = {0};
#pragma omp target enter data map(to : R.In, R.Out)
#pragma omp target enter data map(to : R.In, R.Out)
#pragma omp target exit data map(delete : R.In, R.Out)
  EXPECT(!isPresent(&R.In));
  EXPECT(!isPresent(&R.Out));
}

static void nestedThroughAPointer(void) {
  struct Pair {
    struct Record First, Second;
  } Storage = {.First.After = 1, .Second.In = 2};
  struct Pair *P = &Storage;
#pragma omp target map(to : P->First.After) map(tofrom : P -> Second.In)
  P->Second.In += P->First.After;
  EXPECT_EQ(Storage.Second.In, 3);
}

/// The mapped part begins at an odd address. A GPU faults on a misaligned load.
static void laterMembersStayAligned(void) {
  struct {
    char Skipped, First;
    double Wide;
    _Alignas(16) long Widest;
  } S = {0, 1, 2, 3};
  uintptr_t Wide = 1, Widest = 1;
#pragma omp target map(S.First, S.Wide, S.Widest) map(from : Wide, Widest)
  {
    Wide = (uintptr_t)&S.Wide;
    Widest = (uintptr_t)&S.Widest;
    S.Widest += S.First + (long)S.Wide;
  }
  EXPECT_EQ(Wide % _Alignof(double), 0);
  EXPECT_EQ(Widest % 16, 0);
  EXPECT_EQ(S.Widest, 6);
}

int main(void) {
  eachMemberHasItsDirection();
  oneConstructCountsOnce();
  membersOfAMappedWhole();
  deletingMembers();
  nestedThroughAPointer();
  laterMembersStayAligned();
}
