// What Backhaul does where the header is silent, or LLVM's library has no
// answer.
//
// RUN: %host-cc %s %liboffload -o %t
// RUN: %if gpu %{ %clang-kernels %} %else %{ %x86-kernels %} \
// RUN:   %S/Inputs/kernels.cu -o %t.image
// RUN: %if gpu %{ %clang-kernels -S %S/Inputs/kernels.cu -o %t.ptx %}
// RUN: %if double %{ %disguise %t.image %}
//
// RUN: %t refuse %t.image
// RUN: %t constructAndDestroy %t.image
// RUN: %t fillUnaligned
// RUN: %t freeInUse %t.image
// Under AddressSanitizer, the CPU device has no pool.
// RUN: %if !(cpu && asan) %{ %t reuseOnceIdle %t.image %}
// RUN: %if !(cpu && asan) %{ %t freeWithoutWaiting %}
// RUN: %if cuda %{ %t crossDevices %}
// RUN: %t crash %t.image
// RUN: %if double %{ for Code in 226 721 810 911; do \
// RUN:   env CUDA_DOUBLE_FAIL_FUNCTION=cuMemsetD8Async CUDA_DOUBLE_FAIL_ERROR=$Code \
// RUN:     %t loseDevice || exit; done %}
// RUN: %if double %{ env CUDA_DOUBLE_FAIL_FUNCTION=cuGraphExecKernelNodeSetParams \
// RUN:   CUDA_DOUBLE_FAIL_COUNT=9 %t constructAndDestroy %t.image %}
// RUN: %if double %{ env CUDA_DOUBLE_MEMORY_MIB=300 %t reclaimWhenFull %}
//
// RUN: %if double %{ \
// RUN:   printf '.version 8.0\n.target sm_80\n.file 1 "%%s"\n' %t.image > %t.ptx %}
// RUN: %if cuda %{ %t constructAndDestroy %t.ptx && %t refusePTX %}
//
// RUN: %if cuda && toolchain %{ \
// RUN:   %clang-kernels -DPLAIN -c -emit-llvm %S/Inputs/kernels.cu -o %t.bc %}
// RUN: %if double && toolchain %{ %t compileBitcode %t.bc %}
// RUN: %if gpu && toolchain %{ %t freeInUse %t.bc %}
//
// RUN: env OFFLOAD_TRACE=1 %t trace %t.image 2>&1 | FileCheck %s
// CHECK:      ---> olInit()-> OL_SUCCESS
// CHECK:      ---> olMemAlloc(.Device = 0x{{.*}}, .Type = OL_ALLOC_TYPE_HOST, .Size = 0, .AllocationOut = nullptr)-> OL_ERRC_INVALID_SIZE
// CHECK-NEXT:      *Error Details* validation failure: Size == 0
// CHECK-NEXT:      *Code Location* app.c:12:3 in work
// CHECK-NEXT: ---> olGetQueueInfo({{.*}} .PropName = OL_QUEUE_INFO_EMPTY, .PropSize = 1, .PropValue = 0x{{[0-9a-f]+}} (1))-> OL_SUCCESS
// CHECK-NEXT: ---> olGetDeviceInfo({{.*}} .PropSize = 1, .PropValue = 0x{{[0-9a-f]+}})-> OL_ERRC_INVALID_SIZE
// CHECK:      ---> olGetSymbol({{.*}} (two\x0alines), {{.*}})-> OL_ERRC_NOT_FOUND
// CHECK:      ---> olShutDown()-> OL_SUCCESS
//
// RUN: env OFFLOAD_DISABLE_VALIDATION=1 %t allocateNothing
// RUN: not --crash %t allocateNothing 2>&1 | grep 'validation failure'

#include "Inputs/Fixture.h"

#include <elf.h>

static const char *ImagePath;

static void refuse(void) {
  ol_queue_handle_t Gone = createQueue(Device);
  ol_event_handle_t Event = createEvent(Gone);
  ol_program_handle_t Program = loadOn(Device, ImagePath);
  ol_symbol_handle_t Count = getKernel(Program, "count");
  ol_kernel_launch_size_args_t Flat = {1, {1, 0, 0}, {1, 1, 1}, 0};
  FAILS(INVALID_SIZE, olLaunchKernel(Queue, Device, Count, NULL, 0, &Flat));
  if (Device != Host) {
    FAILS(INVALID_DEVICE,
          olLaunchKernel(NULL, Host, Count, NULL, 0, &OneThread));
    FAILS(INVALID_EVENT, olWaitEvents(createQueue(Host), &Event, 1));
  }
  OK(olDestroyQueue(Gone));
  FAILS(INVALID_QUEUE, olDestroyQueue(Gone));
  OK(olDestroyEvent(Event));
  FAILS(INVALID_EVENT, olDestroyEvent(Event));
  OK(olDestroyProgram(Program));
  FAILS(INVALID_ARGUMENT, olDestroyProgram(Program));

  void *Memory = NULL;
  FAILS(INVALID_ENUMERATION, olMemAlloc(Device, 3, 8, &Memory));
  FAILS(OUT_OF_RESOURCES,
        olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 1UL << 46, &Memory));
  FAILS(INVALID_SIZE, olMemFill(Queue, &Memory, 0, "", 8));
  FAILS(INVALID_ARGUMENT, olMemFill(NULL, &Memory, 1, "", 8));
  FAILS(INVALID_SIZE, olMemRegister(Device, &Memory, SIZE_MAX, 0, &Memory));

  Image Code = readImage(ImagePath);
  FAILS(INVALID_BINARY, olCreateProgram(Device, Code.Data, 0, &Program));
  FAILS(INVALID_BINARY, olCreateProgram(Device, Code.Data, 200, &Program));
  FAILS(INVALID_BINARY, olCreateProgram(Device, "BC\xC0\xDE", 4, &Program));
  if (Device != Host)
    EXPECT(says(olCreateProgram(Host, Code.Data, Code.Size, &Program),
                "but the device (CPU) is x86-64"));
  if (Device != Host) {
    char Type = Code.Data[offsetof(Elf64_Ehdr, e_type)];
    Code.Data[offsetof(Elf64_Ehdr, e_type)] = ET_REL;
    EXPECT(says(olCreateProgram(Device, Code.Data, Code.Size, &Program),
                "relocatable"));
    Code.Data[offsetof(Elf64_Ehdr, e_type)] = Type;
  }
  // An image need not be aligned.
  memmove(Code.Data + 1, Code.Data, Code.Size);
  bool Valid = false;
  OK(olIsValidBinary(Device, Code.Data + 1, Code.Size, &Valid));
  EXPECT(Valid);
  OK(olCreateProgram(Device, Code.Data + 1, Code.Size, &Program));
  free(Code.Data);
}

static void refusePTX(void) {
  static const char Broken[] = ".version 8.0\n.target sm_80\nnonsense\n";
  static const char TooNew[] = ".version 8.0\n.target sm_9990\n";
  ol_program_handle_t Program = NULL;
  ol_result_t Result = olCreateProgram(Device, Broken, sizeof Broken, &Program);
  FAILS(INVALID_BINARY, Result);
  EXPECT(says(Result, "CUDA_ERROR_INVALID_PTX") && says(Result, "ptxas"));
  EXPECT(says(olCreateProgram(Device, TooNew, sizeof TooNew, &Program),
              "has code for sm_9990 PTX"));
}

/// The double cannot run what the JIT gives.
static void compileBitcode(void) {
  Image Code = readImage(ImagePath);
  bool Valid = false;
  OK(olIsValidBinary(Device, Code.Data, Code.Size, &Valid));
  EXPECT(Valid);
  OK(olIsValidBinary(Host, Code.Data, Code.Size, &Valid));
  EXPECT(!Valid);
  ol_program_handle_t Program = NULL;
  EXPECT(says(olCreateProgram(Device, Code.Data, Code.Size, &Program),
              "the driver cannot compile the PTX"));
  free(Code.Data);
}

static void loadAndUnload(void) {
  ol_program_handle_t Program = loadOn(Device, ImagePath);
  EXPECT_EQ(readWord(getAddress(Program, "Counter")), 42);
  long *Farewell = allocateWords(1);
  writeWord(getAddress(Program, "Farewell"), (long)Farewell);
  ol_symbol_handle_t Count = getKernel(Program, "count");
  for (int I = 0; I < 3; ++I)
    OK(olLaunchKernel(Queue, Device, Count, NULL, 0, &OneThread));
  OK(olDestroyProgram(Program));
  EXPECT_EQ(*Farewell, 45);
}

/// Each load starts afresh.
static void constructAndDestroy(void) {
  for (int Round = 0; Round < 4; ++Round)
    loadAndUnload();
}

static void fillUnaligned(void) {
  char *Memory = (char *)allocateWords(4);
  OK(olMemFill(NULL, Memory, 1, "-", 20));
  OK(olMemFill(NULL, Memory + 1, 4, "abcd", 8));
  OK(olMemFill(NULL, Memory + 10, 4, "wxyz", 8));
  OK(olMemFill(NULL, Memory, 4, "none", 0));
  EXPECT(strcmp(Memory, "-abcdabcd-wxyzwxyz--") == 0);
}

/// Frees memory that a running kernel has yet to read, and returns its address.
static void *freeUnderKernel(void) {
  ol_symbol_handle_t Copy =
      getKernel(loadOn(Device, ImagePath), "copyWhenTold");
  long *Go = allocateWords(2), *To = Go + 1, *From = allocateWords(1);
  *From = 7;
  OK(LAUNCH(Queue, Copy, (Word)Go, (Word)To, (Word)From));
  OK(olMemFree(From));
  for (int I = 0; I < 200; ++I)
    OK(olMemFree(allocateWords(1)));
  raiseFlag(Go);
  OK(olSyncQueue(Queue));
  EXPECT_EQ(*To, 7);
  return From;
}

/// A pool would give the same memory out again at once.
static void freeInUse(void) { freeUnderKernel(); }

static void reuseOnceIdle(void) {
  void *Freed = freeUnderKernel();
  OK(olMemFree(allocateWords(1)));
  EXPECT(allocateWords(1) == Freed);
}

/// Memory comes back even if the program never waits for its queue.
static void freeWithoutWaiting(void) {
  void *First = allocate(OL_ALLOC_TYPE_DEVICE, 8), *Latest = First;
  int Round = 0;
  do {
    EXPECT(++Round < 100000);
    OK(olMemFill(Queue, Latest, 1, "x", 8));
    OK(olMemFree(Latest));
    Latest = allocate(OL_ALLOC_TYPE_DEVICE, 8);
  } while (Latest != First);
}

static void reclaimWhenFull(void) {
  for (int Round = 0; Round < 3; ++Round) {
    void *Most = allocate(OL_ALLOC_TYPE_DEVICE, 200UL * MiB);
    OK(olMemFill(Queue, Most, 1, "x", 8));
    OK(olMemFree(Most));
  }
}

/// The queue orders a copy that its own device has no part in.
static void crossDevices(void) {
  ol_device_handle_t Other = Peer ? Peer : Host;
  ol_queue_handle_t OtherQueue = createQueue(Other);
  long *Here = allocate(OL_ALLOC_TYPE_DEVICE, 8), Five = 5, Seen = 0;
  void *There = NULL;
  OK(olMemAlloc(Other, OL_ALLOC_TYPE_DEVICE, 8, &There));
  OK(olMemFill(OtherQueue, There, 8, &Five, 8));
  OK(olMemcpy(OtherQueue, Here, Device, There, Other, 8));
  OK(olMemcpy(OtherQueue, &Seen, Host, Here, Device, 8));
  EXPECT_EQ(Seen, 5);
}

static void crash(void) {
  ol_program_handle_t Program = loadOn(Device, ImagePath);
  void *Memory = allocate(OL_ALLOC_TYPE_DEVICE, 8);
  long Go = 0, Ran = 0;
  ol_symbol_handle_t Append = getKernel(Program, "append");
  OK(olLaunchHostFunction(Queue, awaitFlag, &Go));
  OK(LAUNCH(Queue, Append, 8, 0));
  OK(olLaunchHostFunction(Queue, raiseFlag, &Ran));
  ol_event_handle_t End = createEvent(Queue);
  raiseFlag(&Go);
  EXPECT(says(olSyncQueue(Queue), "a kernel faulted"));
  EXPECT(says(olSyncEvent(End), "a kernel faulted"));
  FAILS(UNKNOWN, olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 8, &Memory));
  EXPECT(!Ran);
  OK(olDestroyEvent(End));
  OK(olMemFree(Memory));
  OK(olDestroyProgram(Program));
  OK(olDestroyQueue(Queue));
}

/// The driver gives an error that cuda.h says is final.
static void loseDevice(void) {
  void *Memory = allocate(OL_ALLOC_TYPE_DEVICE, 8);
  FAILS(UNKNOWN, olMemFill(Queue, Memory, 1, "x", 8));
  FAILS(UNKNOWN, olSyncQueue(Queue));
}

static void trace(void) {
  ol_program_handle_t Program = loadOn(Device, ImagePath);
  ol_code_location_t Here = {"work", "app.c", 12, 3};
  olMemAllocWithCodeLoc(Device, OL_ALLOC_TYPE_HOST, 0, NULL, &Here);
  bool Byte;
  olGetQueueInfo(Queue, OL_QUEUE_INFO_EMPTY, 1, &Byte);
  olGetDeviceInfo(Device, OL_DEVICE_INFO_NAME, 1, &Byte);
  ol_symbol_handle_t Symbol = NULL;
  olGetSymbol(Program, "two\nlines", OL_SYMBOL_KIND_KERNEL, &Symbol);
}

static void allocateNothing(void) { OK(olMemFree(allocate(0, 0))); }

int main(int Argc, char **Argv) {
  ImagePath = Argv[2];
  start();
  RUN_SCENARIO(Argv[1], SCENARIO(refuse), SCENARIO(refusePTX),
               SCENARIO(compileBitcode), SCENARIO(constructAndDestroy),
               SCENARIO(fillUnaligned), SCENARIO(freeInUse),
               SCENARIO(reuseOnceIdle), SCENARIO(freeWithoutWaiting),
               SCENARIO(reclaimWhenFull), SCENARIO(crossDevices),
               SCENARIO(crash), SCENARIO(loseDevice), SCENARIO(trace),
               SCENARIO(allocateNothing));
  OK(olShutDown());
}
