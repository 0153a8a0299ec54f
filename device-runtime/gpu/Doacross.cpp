//===- Doacross.cpp - Loops with dependences between iterations -----------===//

#include "device-runtime/gpu/State.h"
#include "device-runtime/gpu/TeamMemory.h"

namespace backhaul::device {

/// One loop of the nest. Clang numbers its iterations from zero in steps of
/// one, and passes their number as the upper bound.
struct DimensionTy {
  int64_t Lower;
  int64_t Count;
  int64_t Step;
};

/// One for each team. The counts of the loops follow it, and then a bit for
/// each iteration of the nest, which is set once the iteration has posted.
struct DoacrossTy {
  BACKHAUL_INLINE uint64_t *getCounts() {
    return reinterpret_cast<uint64_t *>(this + 1);
  }
  BACKHAUL_INLINE uint64_t *getBits() { return getCounts() + NumLoops; }

  /// Returns false if the iteration is outside the nest.
  BACKHAUL_INLINE bool findBit(const uint64_t *Iteration, uint64_t &Bit) {
    Bit = 0;
    for (uint64_t Loop = 0; Loop < NumLoops; ++Loop) {
      if (Iteration[Loop] >= getCounts()[Loop])
        return false;
      Bit = Bit * getCounts()[Loop] + Iteration[Loop];
    }
    return true;
  }

  uint64_t NumLoops;
  uint64_t Size;
};

BACKHAUL_ENTRY void __kmpc_doacross_init(void *, int32_t, int32_t NumLoops,
                                         const DimensionTy *Loops) {
  TaskTy &Task = currentTask();
  const TeamTy &Team = Task.Team;
  if (Team.Size == 1)
    return;
  uint64_t NumBits = 1;
  for (int32_t Loop = 0; Loop < NumLoops; ++Loop)
    NumBits *= max<int64_t>(Loops[Loop].Count, 0);
  uint64_t NumWords = NumBits / 64 + 1;
  uint64_t Size = sizeof(DoacrossTy) + (NumLoops + NumWords) * sizeof(uint64_t);
  auto *Nest =
      static_cast<DoacrossTy *>(allocateFor(Team, Size, alignof(DoacrossTy)));
  if (!Team.Rank) {
    *Nest = {static_cast<uint64_t>(NumLoops), Size};
    for (int32_t Loop = 0; Loop < NumLoops; ++Loop)
      Nest->getCounts()[Loop] = max<int64_t>(Loops[Loop].Count, 0);
  }
  for (uint64_t Word = Team.Rank; Word < NumWords; Word += Team.Size)
    Nest->getCounts()[NumLoops + Word] = 0;
  Team.barrier();
  Task.Doacross = Nest;
}

/// Has release order, and __kmpc_doacross_wait has acquire order.
BACKHAUL_ENTRY void __kmpc_doacross_post(void *, int32_t,
                                         const uint64_t *Iteration) {
  const TaskTy &Task = currentTask();
  uint64_t Bit = 0;
  if (Task.Team.Size == 1 || !Task.Doacross->findBit(Iteration, Bit))
    return;
  hardware::fenceBlock();
  hardware::setBits(Task.Doacross->getBits()[Bit / 64],
                    uint64_t{1} << Bit % 64);
}

BACKHAUL_ENTRY void __kmpc_doacross_wait(void *, int32_t,
                                         const uint64_t *Iteration) {
  const TaskTy &Task = currentTask();
  uint64_t Bit = 0;
  if (Task.Team.Size == 1 || !Task.Doacross->findBit(Iteration, Bit))
    return;
  while (!(hardware::load(Task.Doacross->getBits()[Bit / 64]) >> Bit % 64 & 1))
    hardware::sleep(50);
  hardware::fenceBlock();
}

BACKHAUL_ENTRY void __kmpc_doacross_fini(void *, int32_t) {
  const TaskTy &Task = currentTask();
  if (Task.Team.Size > 1)
    releaseFor(Task.Team, Task.Doacross, Task.Doacross->Size);
}

} // namespace backhaul::device
