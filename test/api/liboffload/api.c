// Every call of OffloadAPI.h, and its error codes. LLVM's own library has to
// pass too, so this asks nothing that only Backhaul does.
//
// RUN: %host-cc %s %liboffload -o %t
// RUN: %if gpu %{ %nvcc -cubin %} %else %{ %x86-kernels %} \
// RUN:   %S/Inputs/kernels.cu -o %t.image
// RUN: %if double %{ %disguise %t.image %}
// RUN: %t %t.image 2>&1 | FileCheck %s --match-full-lines
//
// LLVM's host device has no queues, and its library is not instrumented.
// RUN: %if stock22 && cuda && !asan && !tsan %{ \
// RUN:   %on-stock-liboffload %t %t.image | FileCheck %s --match-full-lines %}
//
// CHECK: passed

#include "Inputs/Fixture.h"

#include <pthread.h>
#include <unistd.h>

static const char *ImagePath;
static ol_program_handle_t Program;
static ol_symbol_handle_t Count, Add, Append, CopyWhenTold, Counter;

static void countSessions(void) {
  FAILS(UNINITIALIZED, olIterateDevices(noteDevice, NULL));
  FAILS(UNINITIALIZED, olSyncQueue(NULL));
  FAILS(UNINITIALIZED, olShutDown());
  ol_code_location_t Here = {__func__, __FILE__, __LINE__, 1};
  for (int Round = 0; Round < 3; ++Round) {
    OK(olInit());
    OK(olInitWithCodeLoc(&Here));
    OK(olShutDown());
    findDevices();
    void *Memory = NULL;
    OK(olMemAllocWithCodeLoc(Device, OL_ALLOC_TYPE_DEVICE, 8, &Memory, &Here));
    writeWord(Memory, Round);
    EXPECT_EQ(readWord(Memory), Round);
    FAILS(INVALID_NULL_POINTER, olMemFreeWithCodeLoc(NULL, &Here));
    OK(olMemFreeWithCodeLoc(Memory, &Here));
    OK(olShutDownWithCodeLoc(&Here));
    FAILS(UNINITIALIZED, olIterateDevices(noteDevice, NULL));
  }
}

/// What all six pairs of queries do with bad arguments. `Name` takes more than
/// one byte.
#define CHECK_QUERY(Kind, Object, Name, IfNull)                                \
  do {                                                                         \
    char Value[64];                                                            \
    size_t Size = 0;                                                           \
    FAILS(IfNull, olGet##Kind##Info(NULL, Name, sizeof Value, Value));         \
    FAILS(IfNull, olGet##Kind##InfoSize(NULL, Name, &Size));                   \
    FAILS(INVALID_SIZE, olGet##Kind##Info(Object, Name, 0, Value));            \
    FAILS(INVALID_SIZE, olGet##Kind##Info(Object, Name, 1, Value));            \
    FAILS(INVALID_NULL_POINTER, olGet##Kind##Info(Object, Name, 8, NULL));     \
    FAILS(INVALID_NULL_POINTER, olGet##Kind##InfoSize(Object, Name, NULL));    \
    FAILS(INVALID_ENUMERATION, olGet##Kind##Info(Object, 999, 8, Value));      \
    FAILS(INVALID_ENUMERATION, olGet##Kind##InfoSize(Object, 999, &Size));     \
  } while (0)

#define QUERY_TEXT(Text, Kind, Object, Name)                                   \
  do {                                                                         \
    size_t Size = 0;                                                           \
    OK(olGet##Kind##InfoSize(Object, Name, &Size));                            \
    EXPECT(Size > 1 && Size <= sizeof(Text));                                  \
    OK(olGet##Kind##Info(Object, Name, Size, Text));                           \
    EXPECT_EQ(strlen(Text) + 1, Size);                                         \
  } while (0)

static bool stopAtFirst(ol_device_handle_t Found, void *NumSeen) {
  ++*(int *)NumSeen;
  return false;
}

static void describePlatform(ol_device_handle_t Member) {
  ol_platform_handle_t Platform =
      QUERY(ol_platform_handle_t, Device, Member, OL_DEVICE_INFO_PLATFORM);
  EXPECT_EQ(QUERY(ol_platform_backend_t, Platform, Platform,
                  OL_PLATFORM_INFO_BACKEND),
            Member == Host ? OL_PLATFORM_BACKEND_HOST
                           : OL_PLATFORM_BACKEND_CUDA);
  char Text[256];
  QUERY_TEXT(Text, Platform, Platform, OL_PLATFORM_INFO_VENDOR_NAME);
  QUERY_TEXT(Text, Platform, Platform, OL_PLATFORM_INFO_NAME);
  EXPECT(strcmp(Text, Member == Host ? "Host" : "CUDA") == 0);
  QUERY_TEXT(Text, Platform, Platform, OL_PLATFORM_INFO_VERSION);
  EXPECT(strcmp(Text, "v0.0.1") == 0);
  CHECK_QUERY(Platform, Platform, OL_PLATFORM_INFO_NAME, INVALID_NULL_HANDLE);
}

static void describeGPU(void) {
#define NUMBER(Type, Name) QUERY(Type, Device, Device, OL_DEVICE_INFO_##Name)
  EXPECT_EQ(NUMBER(ol_device_type_t, TYPE), OL_DEVICE_TYPE_GPU);
  EXPECT_EQ(NUMBER(uint32_t, VENDOR_ID), 0x10de);
  EXPECT_EQ(NUMBER(uint32_t, ADDRESS_BITS), 64);
  EXPECT_EQ(NUMBER(uint32_t, MAX_WORK_GROUP_SIZE), 1024);
  EXPECT_EQ(NUMBER(ol_dimensions_t, MAX_WORK_GROUP_SIZE_PER_DIMENSION).z, 64);
  EXPECT_EQ(NUMBER(uint32_t, MAX_WORK_SIZE), UINT32_MAX);
  EXPECT_EQ(NUMBER(ol_dimensions_t, MAX_WORK_SIZE_PER_DIMENSION).x, INT32_MAX);
  EXPECT_EQ(NUMBER(ol_dimensions_t, MAX_WORK_SIZE_PER_DIMENSION).y, 65535);
  EXPECT_EQ(NUMBER(uint64_t, WORK_GROUP_LOCAL_MEM_SIZE), 48 * KiB);
  EXPECT(NUMBER(uint32_t, NUM_COMPUTE_UNITS) > 0);
  EXPECT(NUMBER(uint32_t, MAX_CLOCK_FREQUENCY) - 100 < 10000);
  EXPECT(NUMBER(uint32_t, MEMORY_CLOCK_RATE) - 100 < 100000);
  EXPECT(NUMBER(uint64_t, GLOBAL_MEM_SIZE) > 1024UL * MiB);
  EXPECT_EQ(NUMBER(uint64_t, MAX_MEM_ALLOC_SIZE),
            NUMBER(uint64_t, GLOBAL_MEM_SIZE));
  EXPECT_EQ(NUMBER(uint32_t, SINGLE_FP_CONFIG), 0x7f);
  EXPECT_EQ(NUMBER(uint32_t, DOUBLE_FP_CONFIG), 0x7f);
  EXPECT_EQ(NUMBER(uint32_t, HALF_FP_CONFIG), 0);
  EXPECT_EQ(NUMBER(uint32_t, NATIVE_VECTOR_WIDTH_HALF), 0);
  for (int Name = OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR;
       Name <= OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE; ++Name)
    EXPECT_EQ(QUERY(uint32_t, Device, Device, Name), 1);
#undef NUMBER
  char Text[256];
  QUERY_TEXT(Text, Device, Device, OL_DEVICE_INFO_VENDOR);
  EXPECT(strcmp(Text, "NVIDIA") == 0);
  QUERY_TEXT(Text, Device, Device, OL_DEVICE_INFO_UID);
  EXPECT(strncmp(Text, "CUDA-", 5) == 0);
  QUERY_TEXT(Text, Device, Device, OL_DEVICE_INFO_DRIVER_VERSION);
  EXPECT(toInt(Text) >= 12000);
}

static void describeDevices(void) {
  int NumSeen = 0;
  OK(olIterateDevices(stopAtFirst, &NumSeen));
  EXPECT_EQ(NumSeen, 1);
  FAILS(INVALID_NULL_POINTER, olIterateDevices(NULL, NULL));

  ol_device_handle_t Both[] = {Host, Device};
  for (int I = 0; I < 2; ++I) {
    describePlatform(Both[I]);
    char Text[256];
    for (int Name = OL_DEVICE_INFO_NAME; Name <= OL_DEVICE_INFO_DRIVER_VERSION;
         ++Name)
      QUERY_TEXT(Text, Device, Both[I], Name);
    CHECK_QUERY(Device, Both[I], OL_DEVICE_INFO_TYPE, INVALID_NULL_HANDLE);
  }
  if (Device != Host)
    describeGPU();
}

static void allocateMemory(void) {
  for (int Type = 0; Type < OL_ALLOC_TYPE_LAST; ++Type) {
    for (size_t Size = 9; Size < 64UL * MiB; Size *= 1000) {
      char *Base = allocate(Type, Size), *Last = Base + Size - 1;
      EXPECT(QUERY(void *, Mem, Last, OL_MEM_INFO_BASE) == Base);
      EXPECT_EQ(QUERY(size_t, Mem, Base, OL_MEM_INFO_SIZE), Size);
      EXPECT_EQ(QUERY(ol_alloc_type_t, Mem, Last, OL_MEM_INFO_TYPE), Type);
      EXPECT(QUERY(void *, Mem, Base, OL_MEM_INFO_DEVICE) == Device);
      CHECK_QUERY(Mem, Base, OL_MEM_INFO_BASE, INVALID_NULL_POINTER);
      writeWord(Base, Type + 1);
      EXPECT_EQ(Type == OL_ALLOC_TYPE_DEVICE ? readWord(Base) : *(long *)Base,
                Type + 1);

      size_t Unused;
      FAILS(NOT_FOUND, olGetMemInfoSize(Last + 1, OL_MEM_INFO_BASE, &Unused));
      FAILS(INVALID_ARGUMENT, olMemFree(Last));
      OK(olMemFree(Base));
      FAILS(INVALID_ARGUMENT, olMemFree(Base));
      FAILS(NOT_FOUND, olGetMemInfo(Base, OL_MEM_INFO_SIZE, 8, &Unused));
    }
  }
  void *Memory;
  FAILS(INVALID_SIZE, olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 0, &Memory));
  FAILS(INVALID_NULL_HANDLE, olMemAlloc(NULL, 0, 8, &Memory));
  FAILS(INVALID_NULL_POINTER, olMemAlloc(Device, 0, 8, NULL));
  EXPECT(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 1UL << 46, &Memory));
}

static void registerMemory(void) {
  static long Words[1024] = {7};
  void *Pinned = NULL, *Inner = NULL, *Next = NULL;
  OK(olMemRegister(Device, Words, 800, 0, &Pinned));
  OK(olMemRegister(Device, Words + 10, 8, 0, &Inner));
  EXPECT(Inner == (long *)Pinned + 10);
  FAILS(INVALID_ARGUMENT, olMemRegister(Device, Words + 99, 16, 0, &Next));
  OK(olMemRegister(Device, Words + 100, 8, 0, &Next));
  OK(olMemUnregister(Device, Words + 100));
  OK(olMemUnregister(Device, Words + 10));

  long *OnDevice = allocate(OL_ALLOC_TYPE_DEVICE, 8);
  OK(olMemcpy(NULL, OnDevice, Device, Pinned, Host, 8));
  EXPECT_EQ(readWord(OnDevice), 7);
  OK(olMemFree(OnDevice));
  OK(olMemUnregister(Device, Words));
  FAILS(INVALID_ARGUMENT, olMemUnregister(Device, Words));

  long *Locked = allocateWords(1);
  OK(olMemRegister(Device, Locked, 8, 0, &Pinned));
  OK(olMemUnregister(Device, Locked));
  OK(olMemFree(Locked));

  FAILS(INVALID_SIZE, olMemRegister(Device, Words, 0, 0, &Pinned));
  FAILS(INVALID_NULL_HANDLE, olMemRegister(NULL, Words, 8, 0, &Pinned));
  FAILS(INVALID_NULL_POINTER, olMemRegister(Device, NULL, 8, 0, &Pinned));
  FAILS(INVALID_NULL_POINTER, olMemRegister(Device, Words, 8, 0, NULL));
  FAILS(INVALID_NULL_HANDLE, olMemUnregister(NULL, Words));
  FAILS(INVALID_NULL_POINTER, olMemUnregister(Device, NULL));
}

/// From the host to Device, on to `Second`, and back to the host.
static void copyAround(ol_queue_handle_t Through, ol_device_handle_t Second,
                       size_t Size) {
  unsigned char *In = malloc(Size), *Out = calloc(Size + 1, 1);
  EXPECT(In && Out);
  for (size_t I = 0; I < Size; ++I)
    In[I] = I % 251 + 1;
  char *A = allocate(OL_ALLOC_TYPE_DEVICE, Size + 1);
  void *B = NULL;
  OK(olMemAlloc(Second, OL_ALLOC_TYPE_DEVICE, Size, &B));
  OK(olMemcpy(Through, A + 1, Device, In, Host, Size));
  OK(olMemcpy(Through, B, Second, A + 1, Device, Size));
  OK(olMemcpy(Through, Out, Host, B, Second, Size));
  if (Through)
    OK(olSyncQueue(Through));
  EXPECT(memcmp(In, Out, Size) == 0 && Out[Size] == 0);
  OK(olMemFree(A));
  OK(olMemFree(B));
  free(In);
  free(Out);
}

static void copyMemory(void) {
  static const size_t Sizes[] = {1, 1000, 32 * KiB, 32 * KiB + 1, 9 * MiB + 3};
  for (int I = 0; I < COUNT_OF(Sizes); ++I) {
    copyAround(NULL, Device, Sizes[I]);
    if (Device != Host)
      copyAround(Queue, Device, Sizes[I]);
  }
  if (Peer)
    copyAround(NULL, Peer, 1000);

  long From = 5, To = 0;
  OK(olMemcpy(NULL, &To, Host, &From, Host, 8));
  EXPECT_EQ(To, 5);
  FAILS(INVALID_ARGUMENT, olMemcpy(Queue, &To, Host, &From, Host, 8));
  FAILS(INVALID_NULL_HANDLE, olMemcpy(NULL, &To, NULL, &From, Host, 8));
  FAILS(INVALID_NULL_HANDLE, olMemcpy(NULL, &To, Host, &From, NULL, 8));
  FAILS(INVALID_NULL_POINTER, olMemcpy(NULL, NULL, Host, &From, Host, 8));
  FAILS(INVALID_NULL_POINTER, olMemcpy(NULL, &To, Host, NULL, Host, 8));
}

/// Page-locked memory is used when the copy's turn comes, and other memory by
/// the time that the call returns.
static void orderCopies(void) {
  long *OnDevice = allocate(OL_ALLOC_TYPE_DEVICE, 16);
  long *Pinned = allocateWords(3);
  long Go = 0, Pageable = 1;
  OK(olLaunchHostFunction(Queue, awaitFlag, &Go));
  OK(olMemcpy(Queue, OnDevice, Device, &Pageable, Host, 8));
  OK(olMemcpy(Queue, OnDevice + 1, Device, Pinned, Host, 8));
  OK(olMemcpy(Queue, Pinned + 1, Host, OnDevice, Device, 16));
  Pageable = 2;
  Pinned[0] = 3;
  EXPECT_EQ(Pinned[1], 0);
  raiseFlag(&Go);
  OK(LAUNCH(Queue, Append, (Word)OnDevice, 4));
  OK(olMemcpy(Queue, &Pageable, Host, OnDevice, Device, 8));
  EXPECT_EQ(Pageable, 14);
  EXPECT(Pinned[1] == 1 && Pinned[2] == 3);

  // The driver refuses this, and the queue is none the worse.
  OK(LAUNCH(Queue, Append, (Word)OnDevice, 5));
  EXPECT(olMemcpy(Queue, &Pageable, Host, (void *)4096, Device, 8));
  OK(olSyncQueue(Queue));
  EXPECT_EQ(Pageable, 14);
  EXPECT_EQ(readWord(OnDevice), 145);
  OK(olMemFree(OnDevice));
  OK(olMemFree(Pinned));
}

static void fillWith(ol_alloc_type_t Type, const char *Pattern) {
  enum { Repeats = 100, Margin = 8 };
  size_t Size = strlen(Pattern), Total = Size * Repeats + Margin;
  char *Memory = allocate(Type, Total), *Copy = strdup(Pattern);
  long Go = 0;
  OK(olLaunchHostFunction(Queue, awaitFlag, &Go));
  OK(olMemFill(Queue, Memory, 1, "-", Total));
  OK(olMemFill(Queue, Memory, Size, Copy, Size * Repeats));
  memset(Copy, 0, Size);
  raiseFlag(&Go);
  OK(olSyncQueue(Queue));

  char Result[4096];
  OK(olMemcpy(NULL, Result, Host, Memory, Device, Total));
  for (size_t I = 0; I < Total; ++I)
    EXPECT_EQ(Result[I], I < Total - Margin ? Pattern[I % Size] : '-');
  OK(olMemFree(Memory));
  free(Copy);
}

static void fillMemory(void) {
  static const char *const Patterns[] = {
      "a", "ab", "abc", "abcd", "abcdef", "abababab", "abcdefghijklmnopqrst"};
  for (int Type = 0; Type < OL_ALLOC_TYPE_LAST; ++Type)
    for (int I = 0; I < COUNT_OF(Patterns); ++I)
      fillWith(Type, Patterns[I]);
  char Memory[8];
  FAILS(INVALID_SIZE, olMemFill(Queue, Memory, 3, "abc", 8));
  FAILS(INVALID_NULL_POINTER, olMemFill(Queue, NULL, 1, "a", 8));
  FAILS(INVALID_NULL_POINTER, olMemFill(Queue, Memory, 1, NULL, 8));
}

static void loadProgram(void) {
  Image Code = readImage(ImagePath);
  bool Valid = false;
  OK(olIsValidBinary(Device, Code.Data, Code.Size, &Valid));
  EXPECT(Valid);
  static const char Junk[] = "neither ELF nor PTX";
  OK(olIsValidBinary(Device, Junk, sizeof Junk, &Valid));
  EXPECT(!Valid);
  EXPECT(olCreateProgram(Device, Junk, sizeof Junk, &Program));

  FAILS(INVALID_NULL_HANDLE, olIsValidBinary(NULL, Junk, 1, &Valid));
  FAILS(INVALID_NULL_POINTER, olIsValidBinary(Device, NULL, 1, &Valid));
  FAILS(INVALID_NULL_POINTER, olIsValidBinary(Device, Junk, 1, NULL));
  FAILS(INVALID_NULL_HANDLE, olCreateProgram(NULL, Junk, 1, &Program));
  FAILS(INVALID_NULL_POINTER, olCreateProgram(Device, NULL, 1, &Program));
  FAILS(INVALID_NULL_POINTER, olCreateProgram(Device, Junk, 1, NULL));
  FAILS(INVALID_NULL_HANDLE, olDestroyProgram(NULL));
  free(Code.Data);

  Program = loadOn(Device, ImagePath);
  Count = getKernel(Program, "count");
  Add = getKernel(Program, "add");
  Append = getKernel(Program, "append");
  CopyWhenTold = getKernel(Program, "copyWhenTold");
  OK(olGetSymbol(Program, "Counter", OL_SYMBOL_KIND_GLOBAL_VARIABLE, &Counter));
}

static void describeSymbols(void) {
  EXPECT(getKernel(Program, "add") == Add);
  EXPECT_EQ(QUERY(ol_symbol_kind_t, Symbol, Add, OL_SYMBOL_INFO_KIND),
            OL_SYMBOL_KIND_KERNEL);
  EXPECT_EQ(QUERY(ol_symbol_kind_t, Symbol, Counter, OL_SYMBOL_INFO_KIND),
            OL_SYMBOL_KIND_GLOBAL_VARIABLE);
  EXPECT_EQ(QUERY(size_t, Symbol, Counter, OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE),
            8);
  CHECK_QUERY(Symbol, Counter, OL_SYMBOL_INFO_KIND, INVALID_NULL_HANDLE);
  size_t Size;
  for (int Name = 1; Name < OL_SYMBOL_INFO_LAST; ++Name) {
    FAILS(SYMBOL_KIND, olGetSymbolInfo(Add, Name, sizeof Size, &Size));
    FAILS(SYMBOL_KIND, olGetSymbolInfoSize(Add, Name, &Size));
  }

  ol_symbol_handle_t Symbol;
  for (int Kind = 0; Kind < OL_SYMBOL_KIND_LAST; ++Kind)
    FAILS(NOT_FOUND, olGetSymbol(Program, "absent", Kind, &Symbol));
  FAILS(INVALID_ENUMERATION, olGetSymbol(Program, "add", 999, &Symbol));
  FAILS(INVALID_NULL_HANDLE, olGetSymbol(NULL, "add", 0, &Symbol));
  FAILS(INVALID_NULL_POINTER, olGetSymbol(Program, NULL, 0, &Symbol));
  FAILS(INVALID_NULL_POINTER, olGetSymbol(Program, "add", 0, NULL));

  OK(olCalculateOptimalOccupancy(Device, Add, 0, &Size));
  EXPECT(Size > 0 && Size <= 1024);
  FAILS(SYMBOL_KIND, olCalculateOptimalOccupancy(Device, Counter, 0, &Size));
  FAILS(INVALID_NULL_HANDLE, olCalculateOptimalOccupancy(NULL, Add, 0, &Size));
  FAILS(INVALID_NULL_HANDLE,
        olCalculateOptimalOccupancy(Device, NULL, 0, &Size));
  FAILS(INVALID_NULL_POINTER,
        olCalculateOptimalOccupancy(Device, Add, 0, NULL));
}

static void launchKernels(void) {
  int *Values = (int *)allocateWords(2);
  struct {
    int *Values;
    long Count;
    int Amount;
  } Padded = {Values, 3, 5};
  for (int Round = 1; Round <= 4; ++Round) {
    OK(olLaunchKernel(Round % 2 ? Queue : NULL, Device, Add, &Padded,
                      sizeof Padded, &OneThread));
    if (Round % 2)
      OK(olSyncQueue(Queue));
    EXPECT(Values[2] == 5 * Round && Values[3] == 0);
  }

  // Each load has its own variables, and waits for its kernels to end.
  ol_program_handle_t Twin = loadOn(Device, ImagePath);
  long Before = readWord(getAddress(Program, "Counter"));
  ol_symbol_handle_t TwinCount = getKernel(Twin, "count");
  for (int I = 0; I < 2; ++I)
    OK(olLaunchKernel(NULL, Device, TwinCount, NULL, 0, &OneThread));
  EXPECT_EQ(readWord(getAddress(Twin, "Counter")), Before + 2);
  EXPECT_EQ(readWord(getAddress(Program, "Counter")), Before);
  OK(olLaunchKernel(Queue, Device, TwinCount, NULL, 0, &OneThread));
  OK(olDestroyProgram(Twin));

  const ol_kernel_launch_size_args_t *One = &OneThread;
  FAILS(INVALID_ARGUMENT, olLaunchKernel(Queue, Device, Add, NULL, 8, One));
  FAILS(SYMBOL_KIND, olLaunchKernel(Queue, Device, Counter, NULL, 0, One));
  FAILS(INVALID_NULL_HANDLE, olLaunchKernel(Queue, NULL, Count, NULL, 0, One));
  FAILS(INVALID_NULL_HANDLE, olLaunchKernel(Queue, Device, NULL, NULL, 0, One));
  FAILS(INVALID_NULL_POINTER,
        olLaunchKernel(Queue, Device, Count, NULL, 0, NULL));
  if (Device != Host) {
    FAILS(INVALID_DEVICE, olLaunchKernel(Queue, Host, Count, NULL, 0, One));
    FAILS(INVALID_ARGUMENT,
          olLaunchKernel(Queue, Device, Add, &Padded, 19, One));
    OK(olSyncQueue(Queue));
    ol_kernel_launch_size_args_t TooWide = {1, {1, 1, 1}, {2048, 1, 1}, 0};
    EXPECT(olLaunchKernel(Queue, Device, Add, &Padded, 20, &TooWide));
  }
  OK(olLaunchKernel(Queue, Device, Add, &Padded, 20, One));
  OK(olSyncQueue(Queue));
  EXPECT_EQ(Values[0], 25);
  OK(olMemFree(Values));
}

static bool isEmpty(ol_queue_handle_t Asked) {
  return QUERY(bool, Queue, Asked, OL_QUEUE_INFO_EMPTY);
}

static bool isComplete(ol_event_handle_t Event) {
  return QUERY(bool, Event, Event, OL_EVENT_INFO_IS_COMPLETE);
}

static void appendTwo(void *Digits) {
  *(long *)Digits = *(long *)Digits * 10 + 2;
}

static void useQueues(void) {
  EXPECT(QUERY(void *, Queue, Queue, OL_QUEUE_INFO_DEVICE) == Device);
  CHECK_QUERY(Queue, Queue, OL_QUEUE_INFO_DEVICE, INVALID_NULL_HANDLE);
  EXPECT(isEmpty(Queue));

  // Work goes on by itself, also when its queue has been destroyed.
  ol_queue_handle_t Doomed = createQueue(Device);
  long *Digits = allocateWords(1), Go = 0, Done = 0;
  OK(olLaunchHostFunction(Doomed, awaitFlag, &Go));
  OK(LAUNCH(Doomed, Append, (Word)Digits, 1));
  OK(olLaunchHostFunction(Doomed, appendTwo, Digits));
  OK(LAUNCH(Doomed, Append, (Word)Digits, 3));
  OK(olLaunchHostFunction(Doomed, raiseFlag, &Done));
  ol_event_handle_t End = createEvent(Doomed);
  EXPECT(!isEmpty(Doomed) && !isComplete(End));
  OK(olDestroyQueue(Doomed));
  raiseFlag(&Go);
  awaitFlag(&Done);
  EXPECT_EQ(*Digits, 123);
  OK(olSyncEvent(End));
  OK(olDestroyEvent(End));

  OK(LAUNCH(Queue, Append, (Word)Digits, 4));
  while (!isEmpty(Queue))
    sched_yield();
  EXPECT_EQ(*Digits, 1234);
  OK(olMemFree(Digits));

  FAILS(INVALID_NULL_HANDLE, olCreateQueue(NULL, &Doomed));
  FAILS(INVALID_NULL_POINTER, olCreateQueue(Device, NULL));
  FAILS(INVALID_NULL_HANDLE, olDestroyQueue(NULL));
  FAILS(INVALID_NULL_HANDLE, olSyncQueue(NULL));
  FAILS(INVALID_NULL_HANDLE, olLaunchHostFunction(NULL, raiseFlag, &Done));
  FAILS(INVALID_NULL_POINTER, olLaunchHostFunction(Queue, NULL, NULL));
}

static void useEvents(void) {
  ol_queue_handle_t Other = createQueue(Device);
  ol_event_handle_t Idle = createEvent(Other);
  EXPECT(isComplete(Idle));
  EXPECT(QUERY(void *, Event, Idle, OL_EVENT_INFO_QUEUE) == Other);
  CHECK_QUERY(Event, Idle, OL_EVENT_INFO_QUEUE, INVALID_NULL_HANDLE);

  long *Words = allocateWords(3), *Go = Words, *To = Go + 1, *From = Go + 2;
  OK(LAUNCH(Queue, CopyWhenTold, (Word)Go, (Word)To, (Word)From));
  ol_event_handle_t Events[] = {Idle, createEvent(Queue), NULL};
  OK(olWaitEvents(Other, Events, 2));
  OK(olWaitEvents(Queue, Events, 2));
  OK(olDestroyEvent(Events[1]));
  OK(LAUNCH(Other, Append, (Word)To, 2));
  ol_event_handle_t End = createEvent(Other);
  EXPECT(!isComplete(End));
  *From = 1;
  raiseFlag(Go);
  OK(olSyncEvent(End));
  EXPECT(isComplete(End));
  EXPECT_EQ(*To, 12);
  OK(olDestroyEvent(End));

  FAILS(INVALID_NULL_HANDLE, olWaitEvents(Queue, Events + 2, 1));
  FAILS(INVALID_NULL_HANDLE, olWaitEvents(NULL, Events, 1));
  FAILS(INVALID_NULL_POINTER, olWaitEvents(Queue, NULL, 1));
  FAILS(INVALID_NULL_HANDLE, olCreateEvent(NULL, &End));
  FAILS(INVALID_NULL_POINTER, olCreateEvent(Queue, NULL));
  FAILS(INVALID_NULL_HANDLE, olSyncEvent(NULL));
  FAILS(INVALID_NULL_HANDLE, olDestroyEvent(NULL));
  OK(olDestroyEvent(Idle));
  OK(olDestroyQueue(Other));
  OK(olMemFree(Words));
}

/// Each launch keeps its own arguments, however many are waiting.
static void queueMany(void) {
  enum { NumLaunches = 600 };
  long *Words = allocateWords(2 + NumLaunches), *Go = Words, *Results = Go + 2;
  OK(LAUNCH(Queue, CopyWhenTold, (Word)Go, (Word)(Go + 1), (Word)Go));
  for (int I = 0; I < NumLaunches; ++I)
    if (I % 8)
      OK(LAUNCH(Queue, Append, (Word)(Results + I), I));
    else
      OK(LAUNCH(Queue, Add, (Word)(Results + I), 1, I));
  raiseFlag(Go);
  OK(olSyncQueue(Queue));
  for (int I = 0; I < NumLaunches; ++I)
    EXPECT_EQ(Results[I], I);
  OK(olMemFree(Words));
}

static void sleepAndRaise(void *Flag) {
  usleep(20000);
  raiseFlag(Flag);
}

/// For long enough that the waiter stops spinning.
static void waitLong(void) {
  long Done[3] = {0};
  OK(olLaunchHostFunction(Queue, sleepAndRaise, &Done[0]));
  ol_event_handle_t First = createEvent(Queue);
  OK(olLaunchHostFunction(Queue, awaitFlag, &Done[1]));
  OK(olLaunchHostFunction(Queue, sleepAndRaise, &Done[2]));
  OK(olSyncEvent(First));
  EXPECT(load(&Done[0]));
  raiseFlag(&Done[1]);
  OK(olSyncQueue(Queue));
  EXPECT(load(&Done[2]));
  OK(olDestroyEvent(First));
}

static void *shareQueue(void *Unused) {
  int *Value = allocate(OL_ALLOC_TYPE_DEVICE, 8);
  writeWord(Value, 0);
  for (int Round = 1; Round <= 100; ++Round) {
    OK(LAUNCH(Queue, Add, (Word)Value, 1, 1));
    if (Round % 3 == 0 && Device != Host) {
      int Seen = 0;
      OK(olMemcpy(Queue, &Seen, Host, Value, Device, sizeof Seen));
      EXPECT_EQ(Seen, Round);
    } else if (Round % 2) {
      OK(olSyncQueue(Queue));
    } else {
      ol_event_handle_t Event = createEvent(Queue);
      OK(olSyncEvent(Event));
      OK(olDestroyEvent(Event));
    }
    EXPECT_EQ(readWord(Value), Round);
  }
  OK(olMemFree(Value));
  return NULL;
}

static void useThreads(void) {
  pthread_t Threads[4];
  for (int I = 0; I < COUNT_OF(Threads); ++I)
    EXPECT_EQ(pthread_create(&Threads[I], NULL, shareQueue, NULL), 0);
  for (int I = 0; I < COUNT_OF(Threads); ++I)
    EXPECT_EQ(pthread_join(Threads[I], NULL), 0);
}

int main(int Argc, char **Argv) {
  ImagePath = Argv[1];
  countSessions();
  start();
  describeDevices();
  allocateMemory();
  registerMemory();
  copyMemory();
  fillMemory();
  loadProgram();
  describeSymbols();
  launchKernels();
  if (Device != Host)
    orderCopies();
  useQueues();
  useEvents();
  queueMany();
  waitLong();
  useThreads();
  OK(olDestroyProgram(Program));
  OK(olDestroyQueue(Queue));
  OK(olShutDown());
  puts("passed");
}
