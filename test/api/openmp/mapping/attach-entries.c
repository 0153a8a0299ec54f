// Clang 22 maps a pointee by itself, and adds an entry that attaches its base
// pointer. That entry maps nothing, and takes effect only if the construct has
// made the pointer or the pointee present.
//
// REQUIRES: clang22
// UNSUPPORTED: gpu
// RUN: %cc-22 %s -o %t
// RUN: %t rules
// RUN: env LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS=1 %t always
// RUN: %t threads
//
// LLVM's runtime does the same.
// RUN: %if stock22 && toolchain && cpu %{ %on-stock22 %t rules %}
// RUN: %if stock22 && toolchain && cpu %{ \
// RUN:   env LIBOMPTARGET_TREAT_ATTACH_AUTO_AS_ALWAYS=1 %on-stock22 %t always %}

#include "Offload.h"

#include <sys/mman.h>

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

void __tgt_target_data_begin(int64_t Device, int32_t Count, void **Bases,
                             void **Begins, int64_t *Sizes, int64_t *Types);

/// An entry that is larger than a pointer is a Fortran descriptor. Each side
/// keeps the bounds that go with its pointer.
static void descriptor(void) {
  enum { DefaultDevice = -1, To = 1, Attach = 0x4000 };
  struct {
    int *Data;
    long Extent;
  } Array = {NULL, 0}, OnDevice;
#pragma omp target enter data map(to : Array)
  Array.Data = Data;
  Array.Extent = 4;
  __tgt_target_data_begin(
      DefaultDevice, 2, (void *[]){Data, &Array}, (void *[]){Data, Data},
      (int64_t[]){sizeof Data, sizeof Array}, (int64_t[]){To, Attach});
  copyFromDevice(&OnDevice, deviceAddressOf(&Array), sizeof Array);
  EXPECT(OnDevice.Data == deviceAddressOf(Data));
  EXPECT_EQ(OnDevice.Extent, 4);

  OnDevice.Extent = 2;
  copyToDevice(deviceAddressOf(&Array), &OnDevice, sizeof Array);
#pragma omp target exit data map(from : Array) map(release : Data)
  EXPECT(Array.Data == Data);
  EXPECT_EQ(Array.Extent, 4);
}

static void rules(void) {
  absentPointerStaysAbsent();
  newPointee();
  newPointer();
  EXPECT(!attachesWhenNeitherIsNew());
  pointerKeepsItsCount();
  emptySection();
  chainWithAnOffset();
  descriptor();
}

static void always(void) { EXPECT(attachesWhenNeitherIsNew()); }

/// A construct uploads this before it attaches a pointer that is present, which
/// gives another thread time to come between.
static char Ballast[32 << 20];

/// Whoever finds the pointee present must also find it attached.
static void pointeeOfAnotherThread(void) {
  struct Vector V = {Data, 0};
#pragma omp target data map(to : V)
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 0) {
#pragma omp target enter data map(alloc : V.Data[0 : 4])                       \
    map(always, to : Ballast)
    } else {
      while (!isPresent(Data)) {
      }
#pragma omp target data map(alloc : V.Data[0 : 4])
      EXPECT(isAttached(&V.Data));
    }
  }
#pragma omp target exit data map(release : Data)
}

/// The attachment must not land in storage that the pointer has left.
static void pointerOfAnotherThread(void) {
  int *Pointer = Data;
  long Successor = 42;
#pragma omp target enter data map(to : Pointer)
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 0) {
#pragma omp target enter data map(alloc : Pointer[0 : 4])                      \
    map(always, to : Ballast)
    } else {
      while (!isPresent(Data)) {
      }
#pragma omp target exit data map(release : Pointer)
#pragma omp target enter data map(to : Successor)
      EXPECT(deviceAddressOf(&Successor));
    }
  }
#pragma omp target exit data map(from : Successor) map(release : Data)
  EXPECT_EQ(Successor, 42);
}

/// Nor may the pointer's own upload land on top of it.
static void pointerOnItsWay(void) {
  static struct {
    char Ballast[sizeof Ballast];
    int *Data;
  } Large;
  Large.Data = Data;
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 0) {
#pragma omp target enter data map(to : Large)
    } else {
      while (!isPresent(&Large)) {
      }
#pragma omp target enter data map(to : Large.Data[0 : 4])
    }
  }
  EXPECT(isAttached(&Large.Data));
#pragma omp target exit data map(release : Large, Data)
}

/// A deferred construct needs the pointee, but not the pointer.
static void pointerThatHasGone(void) {
  struct Vector *V = mmap(NULL, sizeof *V, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  V->Data = Data;
  _Atomic bool HasGone = false;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : Data)
    while (!HasGone) {
    }
#pragma omp target enter data map(to : V->Data[0 : 4]) nowait depend(in : Data)
    EXPECT_EQ(mprotect(V, sizeof *V, PROT_NONE), 0);
    HasGone = true;
  }
  EXPECT_EQ(deviceCopyOf(&Data[3]), 4);
#pragma omp target exit data map(release : Data)
}

static void threads(void) {
  pointerThatHasGone();
#pragma omp target data map(alloc : Ballast)
  for (int Round = 0; Round < 3; ++Round) {
    pointeeOfAnotherThread();
    pointerOfAnotherThread();
    pointerOnItsWay();
  }
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(rules), SCENARIO(always), SCENARIO(threads));
}
