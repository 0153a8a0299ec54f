// Any lanes of a warp may call, from any mix of regions, while its other lanes
// are in other calls or in none. Items lie in global, shared and local memory.
//
// RUN: %cc %s -o %t
// RUN: %t 1 8
// RUN: %cc %s -O0 -o %t.O0
// RUN: %t.O0 9 10
// RUN: %cc %s -O3 -foffload-lto -o %t.lto
// RUN: %t.lto 13 20

#pragma omp requires reverse_offload

#include "Inputs/Divergence.h"
#include "Inputs/Calls.h"

enum { Added = 9 };

static void expectPart(const ByteTy *Buffer, PartTy Part) {
  for (int I = Part.Begin; I < Part.Begin + Part.Size; ++I)
    EXPECT_EQ(Buffer[I], patternAt(I, Part.Key));
}

static void answerPart(ByteTy *Buffer, PartTy Part) {
  for (int I = Part.Begin; I < Part.Begin + Part.Size; ++I)
    Buffer[I] = patternAt(I, Part.Key + Added);
}

#pragma omp begin declare target

// Each of these makes one call, and returns the number of mistakes.

static int callWithScalar(unsigned *State) {
  short Sent = (short)pick(State, 30000), Value = Sent;
#pragma omp target device(ancestor : 1) map(tofrom : Value)
  {
    ++Value;
    noteServed();
  }
  return Value != Sent + 1;
}

static int callWithOnePart(ByteTy *A, unsigned *State) {
  PartTy P = preparePart(A, State);
#pragma omp target device(ancestor : 1) map(tofrom : A[P.Begin : P.Size])      \
    firstprivate(P)
  {
    expectPart(A, P);
    answerPart(A, P);
    noteServed();
  }
  return countWrong(A, P, Added);
}

__attribute__((noinline)) static int
callWithThreeParts(ByteTy *A, ByteTy *B, ByteTy *C, unsigned *State) {
  PartTy P = preparePart(A, State), Q = preparePart(B, State),
         R = preparePart(C, State);
  dawdle(State);
#pragma omp target device(ancestor : 1) map(tofrom : A[P.Begin : P.Size])      \
    map(to : B[Q.Begin : Q.Size]) map(from : C[R.Begin : R.Size])              \
    firstprivate(P, Q, R)
  {
    expectPart(A, P);
    expectPart(B, Q);
    answerPart(A, P);
    answerPart(B, Q);
    answerPart(C, R);
    noteServed();
  }
  return countWrong(A, P, Added) + countWrong(B, Q, 0) +
         countWrong(C, R, Added);
}

/// Whether the three really are in the memories that their names say.
static bool areInTheirSpaces(ByteTy *Global, ByteTy *Shared, ByteTy *Local) {
#ifdef __NVPTX__
  return __nvvm_isspacep_global(Global) && __nvvm_isspacep_shared(Shared) &&
         __nvvm_isspacep_local(Local);
#else
  return Global && Shared && Local;
#endif
}

static int walkThread(unsigned State, ByteTy *Global, ByteTy *Shared,
                      long *NumCalls) {
  // Clang would put an array on the device heap.
  ByteTy *Local = __builtin_alloca(BufferSize);
  ByteTy *Buffers[NumSpaces] = {Global, Shared, Local};
  int Wrong = !areInTheirSpaces(Global, Shared, Local);
  for (int Round = 0; Round < NumRounds; ++Round) {
    dawdle(&State);
    unsigned Site = pick(&State, 6), First = pick(&State, NumSpaces);
    ByteTy *A = Buffers[First], *B = Buffers[(First + 1) % NumSpaces],
           *C = Buffers[(First + 2) % NumSpaces];
    if (Site == 0)
      continue;
    if (Site == 1) {
#pragma omp target device(ancestor : 1)
      noteServed();
    } else if (Site == 2) {
      Wrong += callWithScalar(&State);
    } else if (Site == 3) {
      Wrong += callWithOnePart(A, &State);
    } else if (Site == 4) {
      Wrong += callWithThreeParts(A, B, C, &State);
    } else {
      Wrong += callWithThreeParts(C, B, A, &State);
    }
    __atomic_fetch_add(NumCalls, 1, __ATOMIC_RELAXED);
  }
  return Wrong;
}

#pragma omp end declare target

static long walk(unsigned Seed, int NumTeams) {
  // A CPU thread is a warp of one lane, so more of them prove nothing.
  int NumThreads = isGpu() ? TeamSize : 4;
  NumTeams = isGpu() ? NumTeams : 1;
  ByteTy *Global = omp_target_alloc((size_t)NumTeams * TeamSize * BufferSize,
                                    omp_get_default_device());
  long NumCalls = 0;
  int Wrong = 0;
#pragma omp target teams num_teams(NumTeams) thread_limit(TeamSize)            \
    is_device_ptr(Global) map(tofrom : NumCalls, Wrong)
  {
    ByteTy Shared[TeamSize][BufferSize];
#pragma omp allocate(Shared) allocator(omp_pteam_mem_alloc)
#pragma omp parallel for num_threads(NumThreads)
    for (int Lane = 0; Lane < NumThreads; ++Lane) {
      int Thread = omp_get_team_num() * TeamSize + Lane;
      __atomic_fetch_add(&Wrong,
                         walkThread(seedThread(Seed, Thread),
                                    Global + (size_t)Thread * BufferSize,
                                    Shared[Lane], &NumCalls),
                         __ATOMIC_RELAXED);
    }
  }
  EXPECT_EQ(Wrong, 0);
  omp_target_free(Global, omp_get_default_device());
  return NumCalls;
}

int main(int Argc, char **Argv) {
  walkSeeds(Argc, Argv, walk);
  return 0;
}
