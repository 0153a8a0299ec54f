// Host functions for the tests of <backhaul.h>, in OpenMP and CUDA alike.

#ifndef BACKHAUL_TEST_REVERSE_OFFLOAD_SERVER_HOSTFUNCTIONS_H
#define BACKHAUL_TEST_REVERSE_OFFLOAD_SERVER_HOSTFUNCTIONS_H

#include "Expect.h"

#include <backhaul.h>
#include <unistd.h>

#define EXPECT_CUDA(Call) EXPECT_EQ(Call, cudaSuccess)

typedef void HostFunctionTy(void *Payload, size_t Size, void *Context);

static inline backhaul_function_t registerOn(int Device, HostFunctionTy *Body,
                                             void *Context) {
  backhaul_function_t Function;
  EXPECT_EQ(backhaul_register(Device, Body, Context, &Function), 0);
  return Function;
}

/// Adds the int that \p Context points at to each byte.
static inline void addToBytes(void *Payload, size_t Size, void *Context) {
  for (size_t I = 0; I < Size; ++I)
    ((unsigned char *)Payload)[I] += *(int *)Context;
}

/// Counts a letter in the array of ints at \p Context. Its words all hold its
/// number. The first letter is slow, so that a wait that ends early shows.
static inline void fileLetter(void *Payload, size_t Size, void *Context) {
  const int *Words = (const int *)Payload;
  EXPECT(Size >= sizeof(int));
  for (size_t I = 1; I < Size / sizeof(int); ++I)
    EXPECT_EQ(Words[I], Words[0]);
  if (Words[0] == 0)
    usleep(50000);
  __atomic_fetch_add((int *)Context + Words[0], 1, __ATOMIC_RELAXED);
}

static inline void expectEachOnce(const int *Counts, int NumLetters) {
  for (int I = 0; I < NumLetters; ++I)
    EXPECT_EQ(Counts[I], 1);
}

#endif // BACKHAUL_TEST_REVERSE_OFFLOAD_SERVER_HOSTFUNCTIONS_H
