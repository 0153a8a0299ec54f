// What the tests of liboffload share.

#ifndef BACKHAUL_TEST_API_LIBOFFLOAD_FIXTURE_H
#define BACKHAUL_TEST_API_LIBOFFLOAD_FIXTURE_H

#include "Expect.h"

#include <offload/OffloadAPI.h>
#include <sched.h>

enum { KiB = 1 << 10, MiB = 1 << 20 };

#define OK(Call) expectCode(Call, OL_ERRC_SUCCESS, #Call, __FILE__, __LINE__)
#define FAILS(Code, Call)                                                      \
  expectCode(Call, OL_ERRC_##Code, #Call, __FILE__, __LINE__)

/// The value of a property, whose size has to be that of `Type`.
#define QUERY(Type, Kind, Object, Name)                                        \
  ({                                                                           \
    size_t QueriedSize = 0;                                                    \
    Type Queried;                                                              \
    OK(olGet##Kind##InfoSize(Object, Name, &QueriedSize));                     \
    EXPECT_EQ(QueriedSize, sizeof(Type));                                      \
    OK(olGet##Kind##Info(Object, Name, sizeof(Type), (void *)&Queried));       \
    Queried;                                                                   \
  })

/// Launches one thread, with a word for each further argument.
#define LAUNCH(Queue, Kernel, ...)                                             \
  olLaunchKernel(Queue, Device, Kernel, (Word[]){__VA_ARGS__},                 \
                 sizeof((Word[]){__VA_ARGS__}), &OneThread)
typedef long Word;

static const ol_kernel_launch_size_args_t OneThread = {
    1, {1, 1, 1}, {1, 1, 1}, 0};

/// Device is the first GPU, or else the host. Peer is a second GPU, or null.
static ol_device_handle_t Host, Device, Peer;
static ol_queue_handle_t Queue;

static inline void expectCode(ol_result_t Result, ol_errc_t Code,
                              const char *Text, const char *File, int Line) {
  if (Result && (Result->Code != Code || !*Result->Details))
    fprintf(stderr, "details: '%s'\n", Result->Details);
  expectEqual(Result ? Result->Code : OL_ERRC_SUCCESS, Code, Text, File, Line);
  EXPECT(!Result || *Result->Details);
}

static inline bool says(ol_result_t Result, const char *Text) {
  if (Result && !strstr(Result->Details, Text))
    fprintf(stderr, "details: '%s'\n", Result->Details);
  return Result && strstr(Result->Details, Text);
}

static inline bool noteDevice(ol_device_handle_t Found, void *Unused) {
  if (QUERY(ol_device_type_t, Device, Found, OL_DEVICE_INFO_TYPE) ==
      OL_DEVICE_TYPE_HOST) {
    EXPECT(!Host);
    Host = Found;
  } else if (!Peer) {
    *(Device ? &Peer : &Device) = Found;
  }
  return true;
}

static inline void findDevices(void) {
  Host = Device = Peer = NULL;
  OK(olIterateDevices(noteDevice, NULL));
  EXPECT(Host);
  // The harness hides the GPUs from the tests of the CPU device.
  const char *Visible = getenv("CUDA_VISIBLE_DEVICES");
  EXPECT_EQ(!Device, Visible && !*Visible);
  if (!Device)
    Device = Host;
}

static inline ol_queue_handle_t createQueue(ol_device_handle_t Owner) {
  ol_queue_handle_t Created = NULL;
  OK(olCreateQueue(Owner, &Created));
  return Created;
}

static inline void start(void) {
  OK(olInit());
  findDevices();
  Queue = createQueue(Device);
}

static inline void *allocate(ol_alloc_type_t Type, size_t Size) {
  void *Memory = NULL;
  OK(olMemAlloc(Device, Type, Size, &Memory));
  return Memory;
}

/// Zeroed, and shared by the host and kernels.
static inline long *allocateWords(size_t Count) {
  return memset(allocate(OL_ALLOC_TYPE_HOST, Count * sizeof(long)), 0,
                Count * sizeof(long));
}

static inline ol_event_handle_t createEvent(ol_queue_handle_t Owner) {
  ol_event_handle_t Created = NULL;
  OK(olCreateEvent(Owner, &Created));
  return Created;
}

typedef struct {
  char *Data;
  size_t Size;
} Image;

static inline Image readImage(const char *Path) {
  FILE *File = fopen(Path, "rb");
  EXPECT(File && fseek(File, 0, SEEK_END) == 0);
  size_t Size = ftell(File);
  Image Result = {calloc(Size + 1, 1), Size};
  EXPECT(Result.Data && fseek(File, 0, SEEK_SET) == 0);
  EXPECT_EQ(fread(Result.Data, 1, Size, File), Size);
  fclose(File);
  return Result;
}

static inline ol_program_handle_t loadOn(ol_device_handle_t Owner,
                                         const char *Path) {
  Image Code = readImage(Path);
  ol_program_handle_t Program = NULL;
  OK(olCreateProgram(Owner, Code.Data, Code.Size, &Program));
  memset(Code.Data, 0, Code.Size);
  free(Code.Data);
  return Program;
}

static inline ol_symbol_handle_t getKernel(ol_program_handle_t Program,
                                           const char *Name) {
  ol_symbol_handle_t Kernel = NULL;
  OK(olGetSymbol(Program, Name, OL_SYMBOL_KIND_KERNEL, &Kernel));
  return Kernel;
}

static inline void *getAddress(ol_program_handle_t Program, const char *Name) {
  ol_symbol_handle_t Global = NULL;
  OK(olGetSymbol(Program, Name, OL_SYMBOL_KIND_GLOBAL_VARIABLE, &Global));
  return QUERY(void *, Symbol, Global, OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS);
}

static inline long readWord(const void *OnDevice) {
  long Value = -1;
  OK(olMemcpy(NULL, &Value, Host, OnDevice, Device, sizeof Value));
  return Value;
}

static inline void writeWord(void *OnDevice, long Value) {
  OK(olMemcpy(NULL, OnDevice, Device, &Value, Host, sizeof Value));
}

static inline long load(const long *Flag) {
  return __atomic_load_n(Flag, __ATOMIC_ACQUIRE);
}

// These two also serve as host functions.

static inline void raiseFlag(void *Flag) {
  __atomic_store_n((long *)Flag, 1, __ATOMIC_RELEASE);
}

static inline void awaitFlag(void *Flag) {
  while (!load(Flag))
    sched_yield();
}

#endif // BACKHAUL_TEST_API_LIBOFFLOAD_FIXTURE_H
