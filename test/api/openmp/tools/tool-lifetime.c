// An OMPT tool beside threads that libomp has not met, libraries that come and
// go, and its own early end.
//
// The thread sanitizer needs Archer to be the tool.
// UNSUPPORTED: tsan, by-clang18
// RUN: %cc -fPIC -shared %S/Inputs/constructor.c -o %t.so
// RUN: %cc -rdynamic %s -o %t
// RUN: %t unknownThread
// RUN: %t finalizedEarly
// RUN: %t toolHasThreads
// RUN: %t closedLibrary %t.so
// RUN: %t constructorDuringStart %t.so
// RUN: %t constructorDuringLoad %t.so
//
// A reference to a library postpones another thread's dlclose. The loader's
// trace shows that the runtime takes one only for a tool that reads images.
// RUN: %cc -fPIC -shared %S/../libraries/Inputs/counter.c -o %t.late.so
// DEFINE: %{trace} = LD_DEBUG=files %t loadAfterOpen %t.late.so 2> %t.trace
// DEFINE: %{reopened} = grep 'late.so .*direct_opencount=2' %t.trace
// RUN: env %{trace} && %{reopened}
// RUN: env IGNORE_IMAGES=1 %{trace} && not %{reopened}

#define _GNU_SOURCE
#include "../libraries/Inputs/Library.h"
#include "Offload.h"

#include <omp-tools.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static const char *LibraryPath;
static ompt_finalize_tool_t FinalizeTool;
static atomic_int NumBegun, NumEnded, NumBlocks, NumImages;
static atomic_bool IsFinalized;

/// Each runs in the next callback of its kind only.
static void (*_Atomic InStart)(void), (*_Atomic InLoad)(void);

static void runOnce(void (*_Atomic *Hook)(void)) {
  void (*Function)(void) = atomic_exchange(Hook, NULL);
  if (Function)
    Function();
}

static void onStart(int Device, const char *Type, ompt_device_t *Handle,
                    ompt_function_lookup_t LookUp, const char *Documentation) {
  runOnce(&InStart);
}

static void onLoad(int Device, const char *File, int64_t Offset, void *InFile,
                   size_t Size, void *Image, void *OnDevice, uint64_t Module) {
  runOnce(&InLoad);
  Dl_info Object;
  EXPECT(dladdr(Image, &Object));
  ++NumImages;
}

static void onUnload(int Device, uint64_t Module) { --NumImages; }

static void onTarget(ompt_target_t Kind, ompt_scope_endpoint_t Endpoint,
                     int Device, ompt_data_t *Task, ompt_id_t Id,
                     const void *Code) {
  EXPECT(Task && !IsFinalized);
  ++*(Endpoint == ompt_scope_begin ? &NumBegun : &NumEnded);
}

static void onDataOp(ompt_id_t TargetId, ompt_id_t Id,
                     ompt_target_data_op_t Kind, void *Source, int SourceDevice,
                     void *Destination, int DestinationDevice, size_t Size,
                     const void *Code) {
  EXPECT(!IsFinalized);
  NumBlocks +=
      (Kind == ompt_target_data_alloc) - (Kind == ompt_target_data_delete);
}

static int initialize(ompt_function_lookup_t LookUp, int InitialDevice,
                      ompt_data_t *Data) {
  FinalizeTool = (ompt_finalize_tool_t)LookUp("ompt_finalize_tool");
  ompt_set_callback_t Set = (ompt_set_callback_t)LookUp("ompt_set_callback");
  Set(ompt_callback_device_initialize, (ompt_callback_t)onStart);
  if (!getenv("IGNORE_IMAGES"))
    Set(ompt_callback_device_load, (ompt_callback_t)onLoad);
  Set(ompt_callback_device_unload, (ompt_callback_t)onUnload);
  Set(ompt_callback_target, (ompt_callback_t)onTarget);
  Set(ompt_callback_target_data_op, (ompt_callback_t)onDataOp);
  return 1;
}

static void finalize(ompt_data_t *Data) { IsFinalized = true; }

ompt_start_tool_result_t *ompt_start_tool(unsigned Version,
                                          const char *Runtime) {
  static ompt_start_tool_result_t Tool = {initialize, finalize, {0}};
  return &Tool;
}

/// Asking for the default device would introduce the thread to libomp.
static void *offloadToDeviceZero(void *Unused) {
#pragma omp target device(0)
  {
  }
  return Unused;
}

static void unknownThread(void) {
  EXPECT(runsOnDevice());
  pthread_t Thread;
  EXPECT_EQ(pthread_create(&Thread, NULL, offloadToDeviceZero, NULL), 0);
  pthread_join(Thread, NULL);
  EXPECT_EQ(NumEnded, 2);
}

static void finalizedEarly(void) {
  EXPECT(runsOnDevice());
  FinalizeTool();
  EXPECT(IsFinalized);
  EXPECT(runsOnDevice());
  EXPECT_EQ(NumEnded, 1);
}

int offloadInProgram(void) { return runsOnDevice(); }

static void closedLibrary(void) {
  void *Library = openLibrary(LibraryPath);
  EXPECT_EQ(callLibrary(Library, "mapVariable"), 0);
  EXPECT_EQ(NumBlocks, 1);
  EXPECT_EQ(NumImages, 2);
  unloadLibrary(Library, LibraryPath);
  EXPECT_EQ(NumBlocks, 0);
  EXPECT_EQ(NumImages, 1);
}

static void loadAfterOpen(void) {
  void *Library = openLibrary(LibraryPath);
  EXPECT_EQ(callLibrary(Library, "bump"), 101);
  unloadLibrary(Library, LibraryPath);
}

static pthread_t Opener;

static void *openAndUse(void *Unused) {
  EXPECT(callLibrary(openLibrary(LibraryPath), "getValue"));
  return Unused;
}

/// The library's constructor offloads, while the tool needs the loader's lock.
static void useLoaderBesideConstructor(void) {
  EXPECT_EQ(pthread_create(&Opener, NULL, openAndUse, NULL), 0);
  usleep(100000);
  EXPECT(dlopen(NULL, RTLD_NOW));
}

static void constructorDuringStart(void) {
  InStart = useLoaderBesideConstructor;
  EXPECT(runsOnDevice());
  pthread_join(Opener, NULL);
}

static void constructorDuringLoad(void) {
  InLoad = useLoaderBesideConstructor;
  EXPECT(runsOnDevice());
  pthread_join(Opener, NULL);
}

static void *useLoader(void *Unused) {
  EXPECT(dlopen(NULL, RTLD_NOW));
  return Unused;
}

static void awaitThreadThatUsesLoader(void) {
  EXPECT_EQ(pthread_create(&Opener, NULL, useLoader, NULL), 0);
  pthread_join(Opener, NULL);
}

static void toolHasThreads(void) {
  InStart = InLoad = awaitThreadThatUsesLoader;
  EXPECT(runsOnDevice());
}

int main(int Argc, char **Argv) {
  LibraryPath = Argv[Argc - 1];
  RUN_SCENARIO(Argv[1], SCENARIO(unknownThread), SCENARIO(finalizedEarly),
               SCENARIO(toolHasThreads), SCENARIO(closedLibrary),
               SCENARIO(loadAfterOpen), SCENARIO(constructorDuringStart),
               SCENARIO(constructorDuringLoad));
  EXPECT_EQ(NumBegun, NumEnded);
}
