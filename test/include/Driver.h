// The CUDA driver as another library in the process would use it.

#ifndef BACKHAUL_TEST_DRIVER_H
#define BACKHAUL_TEST_DRIVER_H

#include "Expect.h"

#include <dlfcn.h>
#include <stdint.h>

/// Calls a driver function whose parameters have the arguments' types.
#define CALL_DRIVER(Name, Parameters, ...)                                     \
  EXPECT_EQ(((int(*) Parameters)findInDriver(Name))(__VA_ARGS__), 0) // NOLINT

static inline bool isDriverLoaded(void) {
  return dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD) != NULL;
}

static inline void *findInDriver(const char *Name) {
  void *Driver = dlopen("libcuda.so.1", RTLD_NOW);
  EXPECT(Driver);
  void *Function = dlsym(Driver, Name);
  EXPECT(Function);
  return Function;
}

static inline bool isDriverStarted(void) {
  enum { NotInitialized = 3 };
  int Count = 0;
  return ((int (*)(int *))findInDriver("cuDeviceGetCount"))(&Count) !=
         NotInitialized;
}

/// Makes the first GPU's primary context current, and returns it.
static inline void *startDriver(void) {
  void *Context = NULL;
  CALL_DRIVER("cuInit", (unsigned), 0);
  CALL_DRIVER("cuDevicePrimaryCtxRetain", (void **, int), &Context, 0);
  CALL_DRIVER("cuCtxSetCurrent", (void *), Context);
  return Context;
}

/// What cudaDeviceReset does.
static inline void resetDriver(void) {
  CALL_DRIVER("cuInit", (unsigned), 0);
  CALL_DRIVER("cuDevicePrimaryCtxReset_v2", (int), 0);
}

static inline size_t freeDeviceBytes(void) {
  size_t Free = 0, Total = 0;
  startDriver();
  CALL_DRIVER("cuMemGetInfo_v2", (size_t *, size_t *), &Free, &Total);
  return Free;
}

/// What the driver double has seen. cuda-double/Tallies.h lists the names.
static inline int64_t tally(const char *Name) {
  return ((int64_t (*)(const char *))findInDriver("cudaDoubleCount"))(Name);
}

/// Defines a function that runs before the program registers its images, as the
/// constructor of a library that the program links would.
#define BEFORE_REGISTRATION(Name)                                              \
  static void Name(int Argc, char **Argv);                                     \
  __attribute__((used, section(".init_array.0"))) static void (                \
          *const Name##Entry)(int, char **) = Name;                            \
  static void Name(int Argc, char **Argv)

#endif // BACKHAUL_TEST_DRIVER_H
