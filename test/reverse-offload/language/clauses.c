// Each clause and implicit rule, on data that only the device has.
//
// REQUIRES: wrappers
// RUN: %cc %s -Wall -Wextra -Werror -o %t
// RUN: %t
// RUN: %cc %s -O0 -g -o %t.O0
// RUN: %t.O0

#include "Inputs/Language.h"

static void mapTypes(void) {
  int To = 1, From = 2, Both = 3, Alloc = 4, Plain = 5, Where = -1;
#pragma omp target device(ancestor : 1) map(to : To) map(from : From, Where)   \
    map(always, close, tofrom : Both) map(alloc : Alloc),                      \
    map(Plain)
  {
    Where = omp_is_initial_device();
    Alloc = To * 10;
    From = Alloc + 1;
    Both += 100;
    Plain += 200;
    To = -1;
  }
  ENSURE(Where == 1 && From == 11 && Both == 103 && Plain == 205);
  ENSURE(To == COPIED_OR_SHARED(1, -1) && Alloc == COPIED_OR_SHARED(4, 10));

  ON_HOST(map(to : Both) map(from : Both)) Both += 1;
  ENSURE(Both == 104);
}

static void arraySections(void) {
  int A[8] = {0, 1, 2, 3, 4, 5, 6, 7}, Sum = 0, Lower = 2, Calls = 0;
  ON_HOST(map(A [Lower:Lower > 1 ? 3 : 0]))
  for (int I = 2; I < 5; ++I)
    A[I] *= 10;
  ENSURE(A[1] == 1 && A[2] == 20 && A[4] == 40 && A[5] == 5);

  ON_HOST(map(to : A[:2]) map(A [6:], Sum) map(from : A[3])) {
    Sum = A[0] + A[1] + A[7];
    A[3] = A[6] = -6;
    A[1] = -1;
  }
  ENSURE(Sum == 8 && A[3] == -6 && A[6] == -6 && A[4] == 40);
  ENSURE(A[1] == COPIED_OR_SHARED(1, -1));

  int *Middle = A + 4;
  ON_HOST(map(Middle [-2:(++Calls, 3)])) Middle[-2] = Middle[0] + 1;
  ENSURE(A[2] == 41 && Calls == COPIED_OR_SHARED(1, 0));
  ON_HOST(map(*Middle, *(Middle + 1))) Middle[1] = *Middle;
  ENSURE(A[5] == 40);

  int Length = 0;
  ON_HOST(map(Middle [0:Length]) map(from : Sum)) Sum = Middle != NULL;
  ENSURE(Sum == 1);

  int M[4][3] = {{0}};
  ON_HOST(map(M [1:Lower][:])) M[1][0] = M[2][2] = 9;
  ON_HOST(map(from : M[3] [1:2])) M[3][1] = M[3][2] = 7;
  ENSURE(M[0][2] == 0 && M[1][0] == 9 && M[2][2] == 9);
  ENSURE(M[3][0] == 0 && M[3][1] == 7 && M[3][2] == 7);
}

struct Inner {
  int Count;
  double *Values;
};

struct Outer {
  int First;
  unsigned Flag : 3;
  double Array[4];
  struct Inner Nested;
  struct Inner *Linked;
  int Last;
};

static void members(void) {
  struct Outer S = {.First = 1, .Flag = 2, .Array = {1, 2, 3, 4}, .Last = 5};
  ON_HOST(map(S.First, S.Array [1:2]) map(to : S.Last)) {
    S.First += S.Last;
    S.Array[2] = 30;
    S.Last = -1;
  }
  ENSURE(S.First == 6 && S.Array[2] == 30 && S.Array[3] == 4);
  ENSURE(S.Last == COPIED_OR_SHARED(5, -1));

  // Members that no clause lists are mapped tofrom.
  struct Outer *P = &S;
  ON_HOST(map(to : P->First)) {
    P->Nested.Count = P->First;
    P->Flag += 3;
  }
  ENSURE(S.Nested.Count == 6 && S.Flag == 5);
}

static void attachedPointers(void) {
  double Near[3] = {1, 2, 3}, Far[4] = {4, 5, 6, 7};
  struct Inner Other = {4, Far};
  struct Outer S = {.Nested = {3, Near}, .Linked = &Other};
  ON_HOST(map(S, S.Nested.Values[:S.Nested.Count])) {
    S.Nested.Values[2] = 33;
    S.First = 8;
  }
  ENSURE(Near[2] == 33 && S.First == 8 && S.Nested.Values == Near);

  ON_HOST(map(to : S.Linked->Count) map(S.Linked->Values [1:2]))
  S.Linked->Values[2] = S.Linked->Values[1] + S.Linked->Count;
  ENSURE(Far[2] == 9 && S.Linked == &Other && Other.Values == Far);

  double *P = Near;
  ON_HOST(map(P, P [0:3])) P[0] = -1;
  ENSURE(Near[0] == -1 && P == Near);

  S.Nested = (struct Inner){0, NULL};
  ON_HOST(map(S.Nested.Values [0:S.Nested.Count])) ENSURE(!S.Nested.Values);
}

static void iterators(void) {
  int A[2] = {1, 2}, B[3] = {3, 4, 5}, C[1] = {6}, N = 3;
  int *Rows[3] = {A, B, C}, Lengths[3] = {2, 3, 1};
  ON_HOST(map(iterator(I = 0 : N), tofrom : Rows[I] [0:Lengths[I]]))
  for (int I = 0; I < N; ++I)
    Rows[I][Lengths[I] - 1] *= 10;
  ENSURE(A[1] == 20 && B[2] == 50 && C[0] == 60 && Rows[1] == B);

  int M[3][4] = {{0}};
  ON_HOST(map(iterator(long I = 2 : -1 : -2, J = 0 : 4 : 3), from : M[I][J]))
  M[0][0] = M[0][3] = M[2][0] = M[2][3] = 1;
  ENSURE(M[0][0] + M[0][3] + M[2][0] + M[2][3] == 4 && M[1][0] == 0);

  ON_HOST(map(iterator(I = N : 0), to : Rows[I] [0:1])) ENSURE(Rows);
}

static void privateCopies(void) {
  _Bool Bool = 1;
  signed char Char = -3;
  short Short = -300;
  float Float = 1.5f;
  double Double = 2.25, Sum = 0;
  _Complex double Complex = 8;
  int Array[3] = {1, 2, 3}, Scratch = 7, *Pointer = Array;
  struct Inner Structure = {16, NULL};
  size_t Seen = 0;
#pragma omp target device(ancestor : 1) map(from : Sum, Seen) private(Scratch) \
    firstprivate(Bool, Char, Short, Float, Double, Complex, Array, Structure,  \
                     Pointer)
  {
    Scratch = Array[2] + Structure.Count;
    Sum = Bool + Char + Short + Float + Double + __real__ Complex + Scratch;
    Seen = (size_t)Pointer;
    Complex = Double = Float = Short = 0;
    Char = Bool = 0;
    Array[2] = Structure.Count = 0;
    Pointer = NULL;
  }
  ENSURE(Sum == -271.25 && Seen == (size_t)Array && Pointer == Array);
  ENSURE(Bool && Char == -3 && Short == -300 && Float == 1.5f);
  ENSURE(Double == 2.25 && __real__ Complex == 8);
  ENSURE(Array[2] == 3 && Structure.Count == 16 && Scratch == 7);
}

static void implicitRules(void) {
  enum { Red, Green } Colour = Green;
  const int Constant = 4;
  int Scalar = 5, Unset, Array[4] = {0}, *Inside = &Array[2];
  _Complex double Wide = 6;
  struct Inner Structure = {7, NULL};
  const char *Text = "read-only";
  ON_HOST(map(Text [0:10])) {
    Unset = Scalar + Constant + Colour;
    Array[0] = Unset + (int)__real__ Wide;
    *Inside = (int)strlen(Text);
    Structure.Count += 1;
    Wide = Scalar = 0;
    Inside = NULL;
  }
  ENSURE(Array[0] == 16 && Array[2] == 9 && Structure.Count == 8);
  ENSURE(Scalar == 5 && __real__ Wide == 6 && Inside == &Array[2]);

  // A pointer to nothing that is mapped keeps its value.
  size_t Seen = 0;
  ON_HOST(map(from : Seen)) Seen = (size_t)Inside;
  ENSURE(Seen == (size_t)Inside);
}

static void defaultmaps(void) {
  int Scalar = 1, Array[2] = {2, 3}, *Pointer = Array;
  ON_HOST(defaultmap(tofrom : scalar) defaultmap(firstprivate : aggregate)) {
    Scalar += Array[1];
    Array[1] = 0;
  }
  ENSURE(Scalar == 4 && Array[1] == 3);

  ON_HOST(defaultmap(from : pointer) defaultmap(to : aggregate)) {
    Pointer = NULL;
    Array[0] = Scalar = 0;
  }
  ENSURE(!Pointer && Scalar == 4 && Array[0] == COPIED_OR_SHARED(2, 0));

  ON_HOST(defaultmap(none) map(Scalar)) Scalar = 9;
  ON_HOST(defaultmap(default)) Scalar = 10;
  ON_HOST(defaultmap(alloc : all)) Scalar = 11;
  ENSURE(Scalar == COPIED_OR_SHARED(9, 11));
}

static void conditionAndNowait(void) {
  int Evaluations = 0;
  for (int Condition = 0; Condition < 2; ++Condition) {
    int Where = -1;
    ON_HOST(if (target : (++Evaluations, Condition)) nowait map(from : Where))
    Where = omp_is_initial_device();
    ENSURE(Where == 1);
  }
  ENSURE(Evaluations == 2);
}

static void statementPositions(void) {
  int A[4] = {0};
  if (A[0])
    ON_HOST() A[0] = 1;
  else
    ON_HOST() A[1] = 2;
  for (int I = 0; I < 3; ++I)
    switch (I) {
    default:
      break;
    case 1:
      ON_HOST() for (;;) if (++A[2] == 3) break;
      break;
    }
  // clang-format off
  ON_HOST() A[3] += 1; ON_HOST() A[3] += 10;
  // clang-format on
  ENSURE(A[0] == 0 && A[1] == 2 && A[2] == 3 && A[3] == 11);
}

static void fillCorners(int Rows, int Columns, int M[Rows][Columns]) {
  ON_HOST(map(M [0:Rows] [0:Columns])) M[Rows - 1][Columns - 1] = 1;
  ON_HOST(map(M[:])) M[0][0] = sizeof(M[0]);
}

static void arrayParameters(void) {
  int M[2][3] = {{0}};
  fillCorners(2, 3, M);
  ENSURE(M[1][2] == 1 && M[0][0] == sizeof(M[0]));
}

/// The bounds are those of the declaration, whatever became of their variables.
static void variableLengthArrays(int Rows, int Columns) {
  int M[Rows][Columns];
  memset(M, 0, sizeof(M));
  Rows = Columns = 1;
#pragma omp target map(M)
  {
    ON_HOST() ENSURE(sizeof(M) == 3 * 5 * sizeof(int) && M[2][4] == 0);
    ON_HOST(map(always, tofrom : M [1:][:])) M[1][0] = 2;
    ON_HOST(firstprivate(M)) M[1][0] = 3;
  }

  EXPECT_EQ(M[1][0], 2);
}

int main(void) {
  RUN_EVERYWHERE(mapTypes);
  RUN_EVERYWHERE(arraySections);
  RUN_EVERYWHERE(members);
  RUN_EVERYWHERE(attachedPointers);
  RUN_EVERYWHERE(iterators);
  RUN_EVERYWHERE(privateCopies);
  RUN_EVERYWHERE(implicitRules);
  RUN_EVERYWHERE(defaultmaps);
  RUN_EVERYWHERE(conditionAndNowait);
  RUN_EVERYWHERE(statementPositions);
  RUN_EVERYWHERE(arrayParameters);
  variableLengthArrays(3, 5);
}
