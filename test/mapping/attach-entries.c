// Clang 22 maps a pointee by itself, and adds an entry that attaches its base
// pointer. That entry maps nothing, and takes effect only if the construct has
// made the pointer or the pointee present.
//
// REQUIRES: clang22
// UNSUPPORTED: gpu
// RUN: %cc-22 %s -o %t
// RUN: %t rules
// RUN: env LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS=1 %t always
//
// LLVM's runtime does the same.
// RUN: %if stock22 && toolchain && cpu %{ %on-stock22 %t rules %}
// RUN: %if stock22 && toolchain && cpu %{ \
// RUN:   env LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS=1 %on-stock22 %t always %}

#include "Offload.h"

struct Vector {
  int *Data;
  int Tag;
};

static int Data[4] = {1, 2, 3, 4};

static bool isAttached(int **Pointer) {
  int *Value = NULL;
  copyFromDevice((void *)&Value, deviceAddressOf((void *)Pointer),
                 sizeof Value);
  EXPECT(Value == *Pointer || Value == deviceAddressOf(*Pointer));
  return Value != *Pointer;
}

static void absentPointerStaysAbsent(void) {
  struct Vector V = {Data, 0};
#pragma omp target data map(to : V.Data[0 : 4])
  {
    EXPECT(isPresent(Data));
    EXPECT(!isPresent((void *)&V.Data));
  }
}

static void newPointee(void) {
  int *Pointer = Data;
#pragma omp target data map(tofrom : Pointer)
  {
    EXPECT(!isAttached(&Pointer));
#pragma omp target data map(to : Pointer[0 : 4])
    EXPECT(isAttached(&Pointer));
  }
  EXPECT(Pointer == Data);
}

static void newPointer(void) {
  struct Vector V = {Data, 0};
#pragma omp target data map(to : Data)
#pragma omp target data map(to : V.Data[0 : 4], V)
  EXPECT(isAttached(&V.Data));
}

static bool attachesWhenNeitherIsNew(void) {
  struct Vector V = {Data, 0};
  bool IsAttached = false;
#pragma omp target data map(to : V, Data)
#pragma omp target data map(to : V.Data[0 : 4])
  IsAttached = isAttached(&V.Data);
  return IsAttached;
}

static void pointerKeepsItsCount(void) {
  struct Vector V = {Data, 0};
#pragma omp target enter data map(to : V)
#pragma omp target enter data map(to : V.Data[0 : 4])
#pragma omp target exit data map(release : V)
  EXPECT(!isPresent(&V));
#pragma omp target enter data map(to : V)
#pragma omp target exit data map(delete : V.Data[0 : 4])
  EXPECT(isPresent(&V));
  EXPECT(!isPresent(Data));
#pragma omp target exit data map(release : V)
}

static void emptySection(void) {
  struct Vector V = {Data, 0};
#pragma omp target data map(to : V, V.Data[0 : 0])
  EXPECT(!isAttached(&V.Data));
#pragma omp target data map(to : Data)
#pragma omp target data map(to : V, V.Data[0 : 0])
  EXPECT(isAttached(&V.Data));
}

static void chainWithAnOffset(void) {
  struct Vector V = {Data, 0}, *Outer = &V;
#pragma omp target map(tofrom : Outer[0 : 1]) map(to : Outer -> Data[2 : 2])
  Outer->Tag = Outer->Data[2] * Outer->Data[3];
  EXPECT_EQ(V.Tag, 12);
  EXPECT(V.Data == Data);
}

static void rules(void) {
  absentPointerStaysAbsent();
  newPointee();
  newPointer();
  EXPECT(!attachesWhenNeitherIsNew());
  pointerKeepsItsCount();
  emptySection();
  chainWithAnOffset();
}

static void always(void) { EXPECT(attachesWhenNeitherIsNew()); }

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(rules), SCENARIO(always));
}
