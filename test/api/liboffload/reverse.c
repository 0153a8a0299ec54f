// Kernels from liboffload call the host through <backhaul.h>.
//
// REQUIRES: cuda
// RUN: %host-cc %s %liboffload -lbackhaul -o %t
// RUN: %if gpu %{ %nvcc -std=c++17 -cubin %} %else %{ %x86-kernels %} \
// RUN:   %S/Inputs/calling.cu -o %t.image
// RUN: %if double %{ %disguise %t.image %}
//
// RUN: %t callAndPost %t.image
// RUN: env BACKHAUL_REVERSE_THREAD=launcher %t callAndPost %t.image
// RUN: env BACKHAUL_POOL_LIMIT=0 %t releaseWhileWaiting %t.image
// RUN: %t loadWhileWaiting %t.image
// RUN: %t exitInCall %t.image | grep 'shutting down was refused'

#include "Inputs/Fixture.h"

#include <backhaul.h>
#include <pthread.h>
#include <unistd.h>

static const char *ImagePath;
static ol_program_handle_t Program;
static ol_symbol_handle_t Call, Post;
static long Sum, Arrived, Go;

static Word offer(backhaul_host_function_t Function) {
  backhaul_function_t *Handle = allocate(OL_ALLOC_TYPE_HOST, sizeof *Handle);
  EXPECT_EQ(backhaul_register(0, Function, NULL, Handle), 0);
  return (Word)Handle;
}

static void increment(void *Payload, size_t Size, void *Context) {
  FAILS(UNSUPPORTED, olSyncQueue(Queue));
  ++*(long *)Payload;
}

static void addSlowly(void *Payload, size_t Size, void *Context) {
  usleep(2000);
  __atomic_fetch_add(&Sum, *(long *)Payload, __ATOMIC_RELAXED);
}

static void callAndPost(void) {
  Word Increment = offer(increment), Add = offer(addSlowly);
  long *Value = allocateWords(1);
  for (int I = 0; I < 10; ++I)
    OK(LAUNCH(Queue, Call, Increment, (Word)Value));
  OK(olSyncQueue(Queue));
  OK(LAUNCH(NULL, Call, Increment, (Word)Value));
  EXPECT_EQ(*Value, 11);

  OK(LAUNCH(Queue, Post, Add, 10));
  OK(olSyncQueue(Queue));
  EXPECT_EQ(load(&Sum), 55);
  OK(LAUNCH(Queue, Post, Add, 10));
  OK(olSyncEvent(createEvent(Queue)));
  EXPECT_EQ(load(&Sum), 110);
  OK(LAUNCH(NULL, Post, Add, 10));
  EXPECT_EQ(load(&Sum), 165);
}

static void awaitMain(void *Payload, size_t Size, void *Context) {
  raiseFlag(&Arrived);
  awaitFlag(&Go);
  ++*(long *)Payload;
}

static long *startWaitingKernel(void) {
  long *Value = allocateWords(1);
  OK(LAUNCH(Queue, Call, offer(awaitMain), (Word)Value));
  awaitFlag(&Arrived);
  return Value;
}

/// In the driver, each of these would wait for the kernel, and so for good.
static void releaseWhileWaiting(void) {
  ol_program_handle_t Spare = loadOn(Device, ImagePath);
  long *Value = startWaitingKernel();
  for (int Type = 0; Type < OL_ALLOC_TYPE_LAST; ++Type)
    OK(olMemFree(allocate(Type, Type == OL_ALLOC_TYPE_DEVICE ? 300 * MiB : 8)));
  OK(olDestroyProgram(Spare));
  OK(olDestroyProgram(Program));
  OK(olDestroyQueue(createQueue(Device)));
  raiseFlag(&Go);
  OK(olSyncQueue(Queue));
  EXPECT_EQ(*Value, 1);
}

static void *loadAnother(void *HasBegun) {
  raiseFlag(HasBegun);
  getKernel(loadOn(Device, ImagePath), "post");
  return NULL;
}

/// A load has to wait, but in the driver it would stop all copies meanwhile. It
/// ends although nobody waits for the queue.
static void loadWhileWaiting(void) {
  long *OnDevice = allocate(OL_ALLOC_TYPE_DEVICE, 8), HasBegun = 0;
  long *Value = startWaitingKernel();
  pthread_t Loader;
  EXPECT_EQ(pthread_create(&Loader, NULL, loadAnother, &HasBegun), 0);
  awaitFlag(&HasBegun);
  for (int I = 0; I < 20; ++I) {
    usleep(1000);
    writeWord(OnDevice, I);
    EXPECT_EQ(readWord(OnDevice), I);
  }
  raiseFlag(&Go);
  EXPECT_EQ(pthread_join(Loader, NULL), 0);
  OK(olSyncQueue(Queue));
  EXPECT_EQ(*Value, 1);
}

static void shutDownInVain(void) {
  FAILS(UNSUPPORTED, olShutDown());
  puts("shutting down was refused");
}

static void leave(void *Payload, size_t Size, void *Context) { exit(0); }

static void exitInCall(void) {
  atexit(shutDownInVain);
  OK(LAUNCH(NULL, Call, offer(leave), (Word)allocateWords(1)));
  abort();
}

int main(int Argc, char **Argv) {
  ImagePath = Argv[2];
  start();
  Program = loadOn(Device, ImagePath);
  Call = getKernel(Program, "call");
  Post = getKernel(Program, "post");
  RUN_SCENARIO(Argv[1], SCENARIO(callAndPost), SCENARIO(releaseWhileWaiting),
               SCENARIO(loadWhileWaiting), SCENARIO(exitInCall));
  OK(olShutDown());
}
