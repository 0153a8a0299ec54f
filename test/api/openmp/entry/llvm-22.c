// The routines and interop calls that libomptarget 22 adds. Any compiler may
// call them, so this links that library into a program of the device's own.
//
// RUN: %cc %s -l:libomptarget.so.22.1 -o %t
// RUN: %t accessible
// RUN: %t identifiers
// RUN: %t explicitInterop
// RUN: %t implicitInterop

#include "Gate.h"

// Neither <omp.h> declares all of these.
struct Context {
  uint32_t Version, Flags;
  int32_t Thread;
};
enum { Target, TargetSync };
enum { ImplicitFlag = 1, DefaultDevice = -1, InvalidDevice = -2 };
int32_t __kmpc_global_thread_num(void *Location);
omp_interop_t __tgt_interop_get(void *Location, int32_t Type, int64_t Device,
                                int32_t NumPreferences, void *Preferences,
                                struct Context *, void *Dependences);
int __tgt_interop_use60(void *Location, omp_interop_t, struct Context *,
                        void *Dependences);
int __tgt_interop_release(void *Location, omp_interop_t, struct Context *,
                          void *Dependences);
void __tgt_target_sync(void *Location, int32_t Thread, void *Task, void *Event);
int ompx_interop_add_completion_callback(omp_interop_t,
                                         void (*)(omp_interop_t, void *),
                                         void *Data);
void llvm_omp_target_free_host(void *Pointer, int Device);
int omp_get_device_from_uid(const char *Uid);
const char *omp_get_uid_from_device(int Device);

static void accessible(void) {
  int Local = 0;
  int Host = omp_get_initial_device();
  EXPECT(omp_target_is_accessible(&Local, sizeof Local, Host));
  EXPECT(!omp_target_is_accessible(NULL, 1, Host));
  EXPECT(!omp_target_is_accessible(NULL, 1, 0));

  // What it calls accessible, a region can read.
  int *Pinned = llvm_omp_target_alloc_host(sizeof *Pinned, 0);
  EXPECT(omp_target_is_accessible(Pinned, sizeof *Pinned, 0));
  *Pinned = 42;
#pragma omp target is_device_ptr(Pinned) map(from : Local)
  Local = *Pinned;
  EXPECT_EQ(Local, 42);
  llvm_omp_target_free_host(Pinned, 0);
}

static void identifiers(void) {
  // The host has one as well. Finding each again shows that they differ.
  for (int Device = 0; Device <= omp_get_num_devices(); ++Device) {
    const char *Uid = omp_get_uid_from_device(Device);
    EXPECT(Uid && *Uid);
    char *Copy = strdup(Uid);
    EXPECT_EQ(omp_get_device_from_uid(Copy), Device);
    free(Copy);
  }
  EXPECT(!omp_get_uid_from_device(InvalidDevice));
  EXPECT_EQ(omp_get_device_from_uid("no such device"), InvalidDevice);
  EXPECT_EQ(omp_get_device_from_uid(NULL), InvalidDevice);
}

static void countCompletion(omp_interop_t Object, void *Count) {
  EXPECT(Object);
  ++*(int *)Count;
}

static omp_interop_t getInterop(int64_t Device, struct Context *Context) {
  omp_interop_t Object =
      __tgt_interop_get(NULL, TargetSync, Device, 0, NULL, Context, NULL);
  EXPECT(Object);
  return Object;
}

/// A callback runs once, when the object is next used or released.
static void explicitInterop(void) {
  struct Context Context = {0, 0, __kmpc_global_thread_num(NULL)};
  int Last = omp_get_num_devices() - 1, Count = 0;
  omp_set_default_device(Last);
  omp_interop_t Object = getInterop(DefaultDevice, &Context);
  EXPECT_EQ(omp_get_interop_int(Object, omp_ipr_device_num, NULL), Last);

  ompx_interop_add_completion_callback(Object, countCompletion, &Count);
  EXPECT_EQ(Count, 0);
  for (int Use = 0; Use < 2; ++Use) {
    EXPECT_EQ(__tgt_interop_use60(NULL, Object, &Context, NULL), 0);
    EXPECT_EQ(Count, 1);
  }
  ompx_interop_add_completion_callback(Object, countCompletion, &Count);
  EXPECT_EQ(__tgt_interop_release(NULL, Object, &Context, NULL), 0);
  EXPECT_EQ(Count, 2);
  EXPECT(__tgt_interop_use60(NULL, omp_interop_none, &Context, NULL) != 0);
}

/// The objects of dispatch constructs stay with their thread, which waits for
/// them at a task scheduling point.
static void implicitInterop(void) {
  struct Context Context = {0, ImplicitFlag, __kmpc_global_thread_num(NULL)};
  omp_interop_t Object = getInterop(0, &Context);
  EXPECT(getInterop(0, &Context) == Object);

  int Count = 0;
  ompx_interop_add_completion_callback(Object, countCompletion, &Count);
  __tgt_target_sync(NULL, Context.Thread + 1, NULL, NULL);
  EXPECT_EQ(Count, 0);
  __tgt_target_sync(NULL, Context.Thread, NULL, NULL);
  EXPECT_EQ(Count, 1);
}

int main(int Argc, char **Argv) {
  EXPECT(runsOnDevice());
  RUN_SCENARIO(Argv[1], SCENARIO(accessible), SCENARIO(identifiers),
               SCENARIO(explicitInterop), SCENARIO(implicitInterop));
}
