// <backhaul.h> in OpenMP target regions, without the pragma.
//
// RUN: %cc %s -o %t
// RUN: %t calls
// RUN: %t posts
// RUN: %t postDoesNotWait
// RUN: %t everyDevice
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy %t calls
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy %t posts
// RUN: env BACKHAUL_REVERSE_THREAD=launcher %t calls
// RUN: env BACKHAUL_REVERSE_THREAD=launcher %t posts
// RUN: %t badArguments 2>&1 | FileCheck %s --check-prefix=ARGUMENTS
// RUN: not %t staleFunction 2>&1 | FileCheck %s --check-prefix=STALE

#include "Inputs/HostFunctions.h"

#include <omp.h>
#include <semaphore.h>

static void callWithSize(int Device, backhaul_function_t Add, int Addend,
                         size_t Size) {
  // One byte on each side must stay as it is.
  unsigned char *Data = malloc(Size + 2);
  for (size_t I = 0; I < Size + 2; ++I)
    Data[I] = (unsigned char)(I % 101);
#pragma omp target device(Device) map(tofrom : Data[0 : Size + 2])             \
    firstprivate(Add)
  backhaul_call(Add, Data + 1, Size);
  for (size_t I = 0; I < Size + 2; ++I)
    EXPECT_EQ(Data[I], I % 101 + (I >= 1 && I <= Size ? Addend : 0));
  free(Data);
}

static void calls(void) {
  static const size_t Sizes[] = {0, 1, 8, 63, 64, 65, 5000, 1000003};
  int Three = 3, Five = 5;
  backhaul_function_t AddThree = registerOn(0, addToBytes, &Three);
  backhaul_function_t AddFive = registerOn(0, addToBytes, &Five);
  for (int I = 0; I < COUNT_OF(Sizes); ++I) {
    callWithSize(0, AddThree, Three, Sizes[I]);
    callWithSize(0, AddFive, Five, Sizes[I]);
  }
  EXPECT_EQ(backhaul_unregister(AddThree), 0);
  callWithSize(0, AddFive, Five, 1);
  EXPECT_EQ(backhaul_unregister(AddFive), 0);
}

static void everyDevice(void) {
  for (int Device = 0; Device < omp_get_num_devices(); ++Device) {
    int Addend = Device + 1;
    backhaul_function_t Add = registerOn(Device, addToBytes, &Addend);
    callWithSize(Device, Add, Addend, 100);
    EXPECT_EQ(backhaul_unregister(Add), 0);
  }
}

enum { NumLetters = 3000, MaxWords = 150 };

static void posts(void) {
  static int Counts[NumLetters];
  backhaul_function_t File = registerOn(0, fileLetter, Counts);
#pragma omp target teams distribute parallel for firstprivate(File)
  for (int Number = NumLetters - 1; Number >= 0; --Number) {
    int Letter[MaxWords], Length = 1 + Number % MaxWords;
    for (int I = 0; I < Length; ++I)
      Letter[I] = Number;
    backhaul_post(File, Letter, Length * sizeof(int));
    // The payload is the caller's again as soon as the post returns.
    *(volatile int *)&Letter[Length - 1] = -1;
  }
  expectEachOnce(Counts, NumLetters);
  EXPECT_EQ(backhaul_unregister(File), 0);
}

/// Waits on the semaphore at \p Context, or, given a payload, signals it.
static void useSemaphore(void *Payload, size_t Size, void *Context) {
  (void)Payload;
  EXPECT_EQ(Size ? sem_post(Context) : sem_wait(Context), 0);
}

/// The post can finish only after the kernel has gone past it.
static void postDoesNotWait(void) {
  sem_t Semaphore;
  sem_init(&Semaphore, 0, 0);
  backhaul_function_t Use = registerOn(0, useSemaphore, &Semaphore);
#pragma omp target firstprivate(Use)
  {
    char Signal = 0;
    backhaul_post(Use, NULL, 0);
    backhaul_call(Use, &Signal, 1);
  }
  EXPECT(sem_trywait(&Semaphore) != 0);
  EXPECT_EQ(backhaul_unregister(Use), 0);
}

static void badArguments(void) {
  int One = 1;
  backhaul_function_t Add;
  // ARGUMENTS: omptarget error: backhaul_register: there is no device 99
  EXPECT(backhaul_register(99, addToBytes, &One, &Add));
  // ARGUMENTS: omptarget error: backhaul_register: {{.*}} must not be null
  EXPECT(backhaul_register(0, NULL, &One, &Add));
  // ARGUMENTS: omptarget error: backhaul_register: {{.*}} must not be null
  EXPECT(backhaul_register(0, addToBytes, &One, NULL));

  Add = registerOn(0, addToBytes, &One);
  callWithSize(0, Add, One, 4);
  EXPECT_EQ(backhaul_unregister(Add), 0);
  // ARGUMENTS: omptarget error: backhaul_unregister: {{.*}} not registered
  EXPECT(backhaul_unregister(Add));
}

// STALE: fatal error 1: {{.*}} a host function that is not registered
static void staleFunction(void) {
  int One = 1;
  backhaul_function_t Stale = registerOn(0, addToBytes, &One);
  EXPECT_EQ(backhaul_unregister(Stale), 0);
  // This one must not be mistaken for it.
  registerOn(0, addToBytes, &One);
  callWithSize(0, Stale, One, 4);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(calls), SCENARIO(everyDevice),
               SCENARIO(posts), SCENARIO(postDoesNotWait),
               SCENARIO(badArguments), SCENARIO(staleFunction));
  return 0;
}
