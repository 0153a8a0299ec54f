// An attached pointer leads to device data on the device and to host data on
// the host, whatever is copied over it.
//
// RUN: %cc %s -o %t
// RUN: %t

#include "Offload.h"

struct Vector {
  int Size;
  int *Data;
  int Tag;
};

static int *deviceCopyOfPointer(int **Host) {
  int *Value = NULL;
  copyFromDevice((void *)&Value, deviceAddressOf((void *)Host), sizeof Value);
  return Value;
}

static void copyBackKeepsTheHostPointer(void) {
  int Data[4] = {1, 2, 3, 4};
  struct Vector V = {4, Data, 0};
#pragma omp target map(tofrom : V, V.Data[0 : 4])
  V.Tag = V.Data[V.Size - 1] *= 10;
  EXPECT(V.Data == Data);
  EXPECT_EQ(V.Tag, 40);
  EXPECT_EQ(Data[3], 40);
  EXPECT(!isPresent(&V));
  EXPECT(!isPresent(Data));
}

static void sectionWithAnOffset(void) {
  int Data[4] = {1, 2, 3, 4};
  struct Vector V = {4, Data, 0};
#pragma omp target map(tofrom : V.Data[2 : 2])
  V.Data[3] += V.Data[2];
  EXPECT_EQ(Data[3], 7);
}

static void updatesSpareAttachedPointers(void) {
  int Data[2] = {1, 2};
  struct Vector V = {2, Data, 0};
#pragma omp target data map(to : V, V.Data[0 : 2])
  {
    V.Tag = 5;
#pragma omp target update to(V)
    EXPECT_EQ(deviceCopyOf(&V.Tag), 5);
    EXPECT(deviceCopyOfPointer(&V.Data) == deviceAddressOf(Data));

    setDeviceCopy(&V.Tag, 6);
#pragma omp target update from(V)
    EXPECT_EQ(V.Tag, 6);
    EXPECT(V.Data == Data);

    Data[1] = 20;
#pragma omp target update to(V.Data[1 : 1])
    EXPECT_EQ(deviceCopyOf(&Data[1]), 20);
  }
}

static void alwaysSparesAttachedPointers(void) {
  int Data[2] = {1, 2};
  struct Vector V = {2, Data, 0};
#pragma omp target data map(to : V, V.Data[0 : 2])
  {
    Data[1] = -1;
    V.Tag = 10;
#pragma omp target map(always, tofrom : V)
    V.Tag += V.Data[1];
    EXPECT_EQ(V.Tag, 12);
    EXPECT(V.Data == Data);
  }
}

static void attachesToDataMappedEarlier(void) {
  int Data[2] = {1, 2};
  struct Vector V = {2, Data, 0};
#pragma omp target data map(to : Data)
  {
    Data[1] = -1;
#pragma omp target map(tofrom : V, V.Data[0 : 0])
    V.Tag = V.Data[1];
  }
  EXPECT_EQ(V.Tag, 2);
  EXPECT(V.Data == Data);
}

static void attachesAgain(void) {
  int First[1] = {1}, Second[1] = {2};
  struct Vector V = {1, First, 0};
#pragma omp target enter data map(to : V)
#pragma omp target enter data map(to : V.Data[0 : 1])
  EXPECT(deviceCopyOfPointer(&V.Data) == deviceAddressOf(First));
#pragma omp target exit data map(release : V.Data[0 : 1])
  V.Data = Second;
#pragma omp target enter data map(to : V.Data[0 : 1])
#pragma omp target
  V.Tag = V.Data[0];
#pragma omp target exit data map(release : V.Data[0 : 1])
#pragma omp target exit data map(from : V)
  EXPECT_EQ(V.Tag, 2);
  EXPECT(V.Data == Second);
}

/// The host pointer is the same both times, but the device storage is not.
static void attachesToNewStorage(void) {
  int Data[1] = {1}, Squatter[1] = {-1};
  struct Vector V = {1, Data, 0};
#pragma omp target data map(tofrom : V)
  {
#pragma omp target map(to : V.Data[0 : 1])
    V.Tag = V.Data[0];
    Data[0] = 10;
#pragma omp target data map(to : Squatter)
#pragma omp target map(to : V.Data[0 : 1])
    V.Tag += V.Data[0];
  }
  EXPECT_EQ(V.Tag, 11);
}

static void attachmentEndsWithTheMapping(void) {
  int Data[1] = {1};
  struct Vector V = {1, Data, 0};
#pragma omp target map(tofrom : V, V.Data[0 : 1])
  V.Tag = V.Data[0];
#pragma omp target map(tofrom : V)
  V.Data = NULL;
  EXPECT(V.Data == NULL);
}

static void unattachedPointersArePlainData(void) {
  int Data[1] = {1};
  struct Vector V = {1, Data, 0};
#pragma omp target data map(to : V)
  EXPECT(deviceCopyOfPointer(&V.Data) == Data);
}

static void nested(void) {
  int Data[2] = {1, 2};
  struct Vector Inner = {2, Data, 0};
  struct {
    int Sum;
    struct Vector *Child;
  } Outer = {0, &Inner};
#pragma omp target enter data map(to : Outer, Outer.Child[0 : 1])
#pragma omp target enter data map(to : Inner.Data[0 : 2])
#pragma omp target
  Outer.Sum = Outer.Child->Tag = Outer.Child->Data[0] += Outer.Child->Data[1];
#pragma omp target exit data map(from : Inner.Data[0 : 2])
#pragma omp target exit data map(from : Outer, Outer.Child[0 : 1])
  EXPECT_EQ(Outer.Sum, 3);
  EXPECT_EQ(Inner.Tag, 3);
  EXPECT_EQ(Data[0], 3);
  EXPECT(Outer.Child == &Inner && Inner.Data == Data);
  EXPECT(!isPresent(&Outer) && !isPresent(&Inner) && !isPresent(Data));
}

static void arrayOfStructures(void) {
  enum { Count = 300 };
  static int Data[Count][2];
  static struct Vector Rows[Count];
  for (int I = 0; I < Count; ++I) {
    Data[I][0] = I;
    Rows[I] = (struct Vector){2, Data[I], 0};
  }
#pragma omp target enter data map(to : Rows)
  for (int I = 0; I < Count; ++I) {
#pragma omp target enter data map(to : Rows[I].Data[0 : 2])
  }
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I)
    Rows[I].Tag = Rows[I].Data[1] = 3 * Rows[I].Data[0];

#pragma omp target update from(Rows[100 : 2])
  for (int I = 0; I < Count; ++I) {
    EXPECT(Rows[I].Data == Data[I]);
    EXPECT_EQ(Rows[I].Tag, I == 100 || I == 101 ? 3 * I : 0);
#pragma omp target exit data map(from : Rows[I].Data[0 : 2])
  }
#pragma omp target exit data map(from : Rows)
  for (int I = 0; I < Count; ++I) {
    EXPECT(Rows[I].Data == Data[I]);
    EXPECT_EQ(Rows[I].Tag + Data[I][1], 6L * I);
  }
}

static void deletesPointerAndPointee(void) {
  int Data[8] = {0}, *Pointer = Data;
  for (int Round = 0; Round < 2; ++Round) {
#pragma omp target enter data map(to : Pointer, Pointer[0 : 8])
  }
#pragma omp target exit data map(delete : Pointer, Pointer[0 : 8])
  EXPECT(!isPresent((void *)&Pointer) && !isPresent(Data));
}

int main(void) {
  deletesPointerAndPointee();
  copyBackKeepsTheHostPointer();
  sectionWithAnOffset();
  updatesSpareAttachedPointers();
  alwaysSparesAttachedPointers();
  attachesToDataMappedEarlier();
  attachesAgain();
  attachesToNewStorage();
  attachmentEndsWithTheMapping();
  unattachedPointersArePlainData();
  nested();
  arrayOfStructures();
}
