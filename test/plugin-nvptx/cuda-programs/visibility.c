// When a synchronous construct has returned, its data is on the device for
// whoever has the address, however they came by it. This holds although small
// uploads wait until an address is known. With CUDA the reader is a
// non-blocking stream of the test's own, which is ordered after nothing.
//
// RUN: %cc -fPIC -shared %S/../../api/openmp/libraries/Inputs/counter.c -o %t.so
// RUN: %cc %s -o %t
// RUN: %t %if cuda %{ stream %} %else %{ routine %} %t.so

#include "../../api/openmp/libraries/Inputs/Library.h"
#include "Driver.h"
#include "Inputs/Pattern.h"
#include "Offload.h"

#include <pthread.h>

static bool UsesStream;
static _Thread_local void *Stream;

static void openStream(void) {
  enum { NonBlocking = 1 };
  if (!UsesStream)
    return;
  startDriver();
  CALL_DRIVER("cuStreamCreate", (void **, unsigned), &Stream, NonBlocking);
}

static void peek(void *Host, const void *Device, size_t Size) {
  if (!UsesStream) {
    copyFromDevice(Host, Device, Size);
    return;
  }
  CALL_DRIVER("cuMemcpyDtoHAsync_v2", (void *, const void *, size_t, void *),
              Host, Device, Size, Stream);
  CALL_DRIVER("cuStreamSynchronize", (void *), Stream);
}

static void *peekPointer(const void *Device) {
  void *Value = NULL;
  peek(&Value, Device, sizeof Value);
  EXPECT(Value);
  return Value;
}

static void expectOnDevice(const int *Device, int Length, int First) {
  int *Seen = allocateInts(Length);
  peek(Seen, Device, Length * sizeof *Seen);
  expectCountsUp(Seen, Length, First);
  free(Seen);
}

static void scrub(int *Data, int N) { memset(Data, 0, N * sizeof *Data); }

/// Maps fresh numbers, which the host then forgets. Returns the first.
static int enter(int *Data, int N) {
  int First = fillAfresh(Data, N);
#pragma omp target enter data map(to : Data[0 : N])
  scrub(Data, N);
  return First;
}

static void release(int *Data, int N) {
#pragma omp target exit data map(release : Data[0 : N])
}

//===--- Asking for the address -------------------------------------------===//

static void byDevicePointer(int *Data, int N) {
  int First = enter(Data, N);
#pragma omp target data use_device_ptr(Data)
  expectOnDevice(Data, N, First);
  release(Data, N);
}

static void byDeviceAddress(int *Data, int N) {
  int First = enter(Data, N);
#pragma omp target data use_device_addr(Data[0 : N])
  expectOnDevice(&Data[0], N, First);
  release(Data, N);
}

static void inTheMappingConstruct(int *Data, int N) {
  int First = fillAfresh(Data, N);
#pragma omp target data map(to : Data[0 : N]) use_device_ptr(Data)
  expectOnDevice(Data, N, First);
}

static void byLastElement(int *Data, int N) {
  int First = enter(Data, N);
  expectOnDevice((int *)deviceAddressOf(&Data[N - 1]) - (N - 1), N, First);
  release(Data, N);
}

//===--- Following attached pointers --------------------------------------===//

/// Clang 22 attaches only where the pointer or its pointee is new.
enum { AttachesPresentData = __clang_major__ == 19 };

struct Leaf {
  int *Data;
};
struct Root {
  struct Leaf *Leaf;
};

static void readOutByAKernel(int *Data, int N) {
  struct Leaf Leaf = {Data};
  int First = fillAfresh(Data, N);
#pragma omp target enter data map(to : Leaf)
#pragma omp target enter data map(to : Leaf.Data[0 : N])
  scrub(Data, N);
  struct {
    int *Pointer;
  } Found;
#pragma omp target map(from : Found)
  Found.Pointer = Leaf.Data;
  expectOnDevice(Found.Pointer, N, First);
  release(Data, N);
#pragma omp target exit data map(delete : Leaf)
}

static void attachInKnownStructure(int *Data, int N, bool IsMappedFirst) {
  struct Leaf Leaf = {Data};
#pragma omp target data map(to : Leaf)
  {
    void *Known = deviceAddressOf(&Leaf);
    int First = IsMappedFirst ? enter(Data, N) : fillAfresh(Data, N);
#pragma omp target data map(to : Leaf.Data[0 : N])
    expectOnDevice(peekPointer(Known), N, First);
  }
  if (IsMappedFirst)
    release(Data, N);
}

static void inKnownStructure(int *Data, int N) {
  attachInKnownStructure(Data, N, false);
  if (AttachesPresentData)
    attachInKnownStructure(Data, N, true);
}

/// The construct that makes the data reachable does not name it.
static void twoPointersAway(int *Data, int N) {
  if (!AttachesPresentData)
    return;
  struct Leaf Leaf = {Data};
  struct Root Root = {&Leaf};
#pragma omp target data map(to : Root)
  {
    void *Known = deviceAddressOf(&Root);
    int First = fillAfresh(Data, N);
#pragma omp target data map(to : Leaf)
#pragma omp target data map(to : Leaf.Data[0 : N])
#pragma omp target data map(to : Root.Leaf[0 : 1])
    expectOnDevice(peekPointer(peekPointer(Known)), N, First);
  }
}

//===--- Writing again ----------------------------------------------------===//

/// Each write is followed by a read through an address known beforehand.
static void overKnownData(int *Data, int N) {
  enter(Data, N);
  int *Known = deviceAddressOf(Data);
  int First = fillAfresh(Data, N);
#pragma omp target update to(Data[0 : N])
  expectOnDevice(Known, N, First);
  First = fillAfresh(Data, N);
#pragma omp target data map(always, to : Data[0 : N])
  expectOnDevice(Known, N, First);
  First = fillAfresh(Data, N);
  copyToDevice(Known, Data, N * sizeof *Data);
  expectOnDevice(Known, N, First);
  for (int Launch = 1; Launch <= 3; ++Launch) {
#pragma omp target teams distribute parallel for
    for (int I = 0; I < N; ++I)
      ++Data[I];
    expectOnDevice(Known, N, First + Launch);
  }
  release(Data, N);
}

/// An earlier upload must not land on top of a later one, of any size.
static void overUnknownData(int *Data, int N) {
  for (int ByUpdate = 0; ByUpdate < 2; ++ByUpdate) {
    enter(Data, N);
#pragma omp target enter data map(always, to : Data[0 : 1])
    int First = fillAfresh(Data, N);
#pragma omp target update to(Data[0 : N]) if (ByUpdate)
#pragma omp target enter data map(always, to : Data[0 : N]) if (!ByUpdate)
    expectOnDevice(deviceAddressOf(Data), N, First);
#pragma omp target exit data map(delete : Data[0 : N])
  }
}

static void intoAssociatedMemory(int *Data, int N) {
  int Device = omp_get_default_device();
  int *Known = omp_target_alloc(N * sizeof *Data, Device);
  EXPECT_EQ(omp_target_associate_ptr(Data, Known, N * sizeof *Data, 0, Device),
            0);
  int First = fillAfresh(Data, N);
#pragma omp target data map(always, to : Data[0 : N])
  expectOnDevice(Known, N, First);
  EXPECT_EQ(omp_target_disassociate_ptr(Data, Device), 0);
  omp_target_free(Known, Device);
}

//===--- Leaving before the first use -------------------------------------===//

static void straightBack(int *Data, int N) {
  int First = enter(Data, N);
#pragma omp target exit data map(from : Data[0 : N])
  expectCountsUp(Data, N, First);
}

/// Memory that has just been freed must not receive its old owner's upload.
static void expectNoLateUpload(int *Data, int N) {
  int *Reused = omp_target_alloc(N * sizeof *Data, omp_get_default_device());
  int First = fillAfresh(Data, N);
  copyToDevice(Reused, Data, N * sizeof *Data);
  byLastElement(Data, N);
  expectOnDevice(Reused, N, First);
  omp_target_free(Reused, omp_get_default_device());
}

static void releasedUnused(int *Data, int N) {
  enter(Data, N);
  release(Data, N);
  expectNoLateUpload(Data, N);
}

static void tryEveryRoute(int N) {
  void (*const Routes[])(int *, int) = {
      byDevicePointer,      byDeviceAddress,  inTheMappingConstruct,
      byLastElement,        readOutByAKernel, inKnownStructure,
      twoPointersAway,      overKnownData,    overUnknownData,
      intoAssociatedMemory, straightBack,     releasedUnused};
  int *Data = allocateInts(N);
  for (int I = 0; I < COUNT_OF(Routes); ++I) {
    Routes[I](Data, N);
    EXPECT(!isPresent(Data));
  }
  free(Data);
}

//===--- What one thread does alone ---------------------------------------===//

int *Declared;
#pragma omp declare target to(Declared)
int Linked[8];
#pragma omp declare target link(Linked)

static void inDeclaredVariable(int N) {
  if (!AttachesPresentData)
    return;
  void *Known = deviceAddressOf(&Declared);
  Declared = allocateInts(N);
  int First = enter(Declared, N);
#pragma omp target data map(to : Declared[0 : N])
  expectOnDevice(peekPointer(Known), N, First);
  release(Declared, N);
  free(Declared);
}

#pragma omp begin declare target
static int lastLinked(void) { return Linked[COUNT_OF(Linked) - 1]; }
#pragma omp end declare target

/// The kernel reaches the variable without any map clause naming it.
static void throughALink(void) {
  int First = fillAfresh(Linked, COUNT_OF(Linked)), Last = 0;
#pragma omp target data map(to : Linked)
#pragma omp target map(from : Last)
  Last = lastLinked();
  EXPECT_EQ(Last, First + COUNT_OF(Linked) - 1);
}

/// libomp 19 crashes if threads that it did not start make target tasks at
/// once.
static void afterATask(void) {
  enum { N = 300 };
  static int Data[N];
  int First = fillAfresh(Data, N);
#pragma omp target enter data map(to : Data[0 : N]) nowait
#pragma omp taskwait
  scrub(Data, N);
  expectOnDevice(deviceAddressOf(Data), N, First);
  release(Data, N);
}

static void moreThanCanBeHeld(void) {
  enum { Rows = 300, N = 1000 };
  static int Data[Rows][N];
  int First[Rows];
  for (int I = 0; I < Rows; ++I)
    First[I] = enter(Data[I], N);
  for (int I = Rows - 1; I >= 0; --I) {
    expectOnDevice(deviceAddressOf(Data[I]), N, First[I]);
    release(Data[I], N);
  }
}

static void acrossDlclose(const char *Path) {
  // The length of the library's variable.
  enum { N = 1024 };
  int Mine[N], Spare[N];
  void *Library = openLibrary(Path);
  int First = enter(Mine, N);
  int *Theirs = ((int *(*)(void))findInLibrary(Library, "mappedVariable"))();
  unloadLibrary(Library, Path);
  EXPECT(!isPresent(Theirs));
  expectNoLateUpload(Spare, N);
  expectOnDevice(deviceAddressOf(Mine), N, First);
  release(Mine, N);
}

//===--- Several threads --------------------------------------------------===//

enum { NumThreads = 6, NumShared = 100, SharedLength = 16 };
static int Shared[NumShared][SharedLength];

static void *competeWithOthers(void *First) {
  openStream();
  // One thread's construct uploads, and all the others count on it.
  for (int I = 0; I < NumShared; ++I) {
    int *Row = Shared[I];
#pragma omp target data map(to : Row[0 : SharedLength])
    expectOnDevice(deviceAddressOf(Row), SharedLength,
                   *(int *)First + I * SharedLength);
  }
  for (int N = 1; N < 10000; N *= 3)
    tryEveryRoute(N);
  return NULL;
}

static void fromSeveralThreads(void) {
  int First = fillAfresh((int *)Shared, NumShared * SharedLength);
  pthread_t Threads[NumThreads];
  for (int I = 0; I < NumThreads; ++I)
    EXPECT_EQ(pthread_create(&Threads[I], NULL, competeWithOthers, &First), 0);
  for (int I = 0; I < NumThreads; ++I)
    pthread_join(Threads[I], NULL);
}

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 3);
  UsesStream = strcmp(Argv[1], "stream") == 0;
  openStream();
  // Up to 32 KiB counts as small.
  const int Lengths[] = {1, 300, 8192, 8193, 300000};
  for (int I = 0; I < COUNT_OF(Lengths); ++I) {
    tryEveryRoute(Lengths[I]);
    inDeclaredVariable(Lengths[I]);
  }
  throughALink();
  afterATask();
  moreThanCanBeHeld();
  acrossDlclose(Argv[2]);
  fromSeveralThreads();
}
