// A random walk of device threads through call sites, for the pragma and for
// <backhaul.h>. Each thread has a generator of its own, so the lanes of a warp
// part and meet in ever new groups, and a seed repeats the choices.

#ifndef BACKHAUL_TEST_REVERSE_OFFLOAD_SERVER_DIVERGENCE_H
#define BACKHAUL_TEST_REVERSE_OFFLOAD_SERVER_DIVERGENCE_H

#include "Expect.h"

#ifdef __CUDACC__
#define ANYWHERE static inline __host__ __device__
#else
#define ANYWHERE static inline
#endif

typedef unsigned char ByteTy;

/// Each thread has a buffer in global, in shared and in local memory. A buffer
/// is larger than what rides in a request.
enum { NumSpaces = 3, BufferSize = 560, TeamSize = 64, NumRounds = 12 };

/// A part of a buffer. Byte I of the buffer starts as patternAt(I, Key).
typedef struct {
  int Begin, Size, Key;
} PartTy;

ANYWHERE unsigned pick(unsigned *State, unsigned Bound) {
  *State = *State * 1664525 + 1013904223;
  return (*State >> 10) % Bound;
}

ANYWHERE unsigned seedThread(unsigned Seed, unsigned Thread) {
  return (Seed * 0x9e3779b9 + Thread) * 0x85ebca6b;
}

ANYWHERE ByteTy patternAt(int Index, int Key) {
  return (ByteTy)(Index * 5 + Key);
}

/// Fills \p Buffer, and chooses a part: tiny, of any size, or about as large as
/// what rides in a request.
ANYWHERE PartTy preparePart(ByteTy *Buffer, unsigned *State) {
  PartTy Part;
  Part.Key = (int)pick(State, 256);
  Part.Begin = (int)pick(State, 17);
  unsigned Kind = pick(State, 4);
  Part.Size = (int)(Kind < 2    ? pick(State, 40)
                    : Kind == 2 ? pick(State, BufferSize - 16)
                                : 496 + pick(State, 32));
  for (int I = 0; I < BufferSize; ++I)
    Buffer[I] = patternAt(I, Part.Key);
  return Part;
}

/// Counts the wrong bytes, if those of \p Part have had \p Added added.
ANYWHERE int countWrong(const ByteTy *Buffer, PartTy Part, int Added) {
  int Wrong = 0;
  for (int I = 0; I < BufferSize; ++I) {
    bool IsInPart = I >= Part.Begin && I < Part.Begin + Part.Size;
    Wrong += Buffer[I] != patternAt(I, Part.Key + (IsInPart ? Added : 0));
  }
  return Wrong;
}

/// Holds some lanes back, so that they arrive while others are in a call.
ANYWHERE void dawdle(unsigned *State) {
  if (pick(State, 4) == 0)
    for (volatile unsigned Left = pick(State, 300); Left;)
      Left = Left - 1;
}

static long NumServed;

static inline void noteServed(void) {
  __atomic_fetch_add(&NumServed, 1, __ATOMIC_RELAXED);
}

/// Runs \p Walk for each seed from the first argument up to the second. Walk
/// returns the number of calls that it has made.
static inline void walkSeeds(int Argc, char **Argv,
                             long (*Walk)(unsigned Seed, int NumTeams)) {
  EXPECT_EQ(Argc, 3);
  for (int Seed = toInt(Argv[1]); Seed <= toInt(Argv[2]); ++Seed) {
    printf("seed %d\n", Seed);
    NumServed = 0;
    // One team meets no other in the slots; many have to wait for them.
    long NumCalls = Walk(Seed, Seed % 4 ? 1 + Seed % 3 : 150);
    EXPECT(NumCalls > 0);
    EXPECT_EQ(__atomic_load_n(&NumServed, __ATOMIC_RELAXED), NumCalls);
  }
}

#endif // BACKHAUL_TEST_REVERSE_OFFLOAD_SERVER_DIVERGENCE_H
