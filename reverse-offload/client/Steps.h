//===- Steps.h - The copies that the server asks a lane for -----*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLIENT_STEPS_H
#define BACKHAUL_REVERSE_OFFLOAD_CLIENT_STEPS_H

#include "Scratch.h"

namespace backhaul::reverse::client {

BACKHAUL_DEVICE int32_t countChunks(uint64_t Size) {
  return static_cast<int32_t>((Size + BulkChunkSize - 1) / BulkChunkSize);
}

/// Returns the range of the \p Count chunks that were claimed by counting
/// BulkJobTy::Unclaimed down from \p Claim, or of as many of them as exist.
BACKHAUL_DEVICE RangeTy getChunks(const CopyTy &Copy, int32_t Claim,
                                  int32_t Count) {
  RangeTy Range = {Copy.Destination, Copy.Source,
                   static_cast<uint32_t>(Copy.Size)};
  Range.dropFront((countChunks(Copy.Size) - Claim) * BulkChunkSize);
  if (Count < Claim)
    Range.Size = Count * BulkChunkSize;
  return Range;
}

/// What a lane keeps while it makes the copies of a step.
struct CopierTy {
  // The caller fills in these.
  ScratchTy Scratch;
  ControlTy *Control;
  /// The copies that are left, in the slot.
  const CopyTy *Next;
  uint32_t NumLeft;

  CopyTy Copy;
  /// The part of Copy to be copied next.
  RangeTy Range;
  BulkJobTy *Job;
  /// How many of the job's chunks Range holds.
  int32_t NumClaimed;
  /// The value that the job's Unclaimed has if no helper has claimed a chunk
  /// since the lane last read it.
  int32_t Expected;
};

BACKHAUL_DEVICE bool isGlobal(const CopyTy &Copy) {
  return !platform::isOnChip(Copy.Destination) &&
         !platform::isOnChip(Copy.Source);
}

/// Copies the edges of the range and leaves its whole cells. Returns whether
/// they are to go through the scratch memory, which is then locked.
BACKHAUL_PHASE bool beginRange(CopierTy &Copier) {
  RangeTy Range = Copier.Range;
  copyEdges(Range);
  Copier.Range = Range.getWholeCells();
  return hasBulkInstructions() && Copier.Scratch.Size &&
         Range.Size >= 2 * MinScratchSize && isGlobal(Copier.Copy) &&
         lockScratch(Copier.Scratch);
}

BACKHAUL_DEVICE void copyRange(CopierTy &Copier) {
  RangeTy &Range = Copier.Range;
  if (!beginRange(Copier))
    return copyThroughRegisters(Range);
  copyThroughShared(Range.To, Range.From, Range.Size, Copier.Scratch.Address,
                    Copier.Scratch.Size);
  unlockScratch(Copier.Scratch);
}

/// Starts the next copy. A bulk copy is published for helper kernels, and the
/// lane then gets its ranges from claimRange().
BACKHAUL_PHASE void beginCopy(CopierTy &Copier) {
  CopyTy Copy = *Copier.Next++;
  --Copier.NumLeft;
  Copier.Copy = Copy;
  Copier.Job = nullptr;
  if (!Copy.BulkJob || !isGlobal(Copy)) {
    Copier.Range = {Copy.Destination, Copy.Source,
                    static_cast<uint32_t>(Copy.Size)};
    return;
  }
  BulkJobTy &Job = Copier.Control->BulkJobs[Copy.BulkJob - 1];
  Copier.Job = &Job;
  Copier.NumClaimed = 0;
  Copier.Expected = 0;
  Job.Copy = Copy;
  platform::storeRelaxed(&Job.Unfinished, countChunks(Copy.Size));
  platform::storeRelease(&Job.Unclaimed, countChunks(Copy.Size));
}

/// Reports the last range as done, and claims another. Returns false when the
/// whole job is done.
BACKHAUL_PHASE bool claimRange(CopierTy &Copier) {
  constexpr uint32_t HelperPatienceNs = 10000;
  BulkJobTy &Job = *Copier.Job;
  if (Copier.NumClaimed)
    platform::fetchSubtract(&Job.Unfinished, Copier.NumClaimed);

  // One thread is so much slower than the helpers that its share would delay
  // the job. So the lane claims chunks only while no helper does, and only as
  // many as it can copy in some tens of microseconds.
  int32_t Share = 2 + (hasBulkInstructions() ? Copier.Scratch.Size / 32 : 0);
  for (int32_t Left = 0; (Left = static_cast<int32_t>(
                              platform::loadAcquire(&Job.Unclaimed))) > 0;) {
    if (platform::HasHelperKernels && Left != Copier.Expected) {
      Copier.Expected = Left;
      platform::sleep(HelperPatienceNs);
    } else if (int32_t Claim = platform::fetchSubtract(&Job.Unclaimed, Share);
               Claim > 0) {
      Copier.Expected = Left - Share;
      Copier.NumClaimed = Claim < Share ? Claim : Share;
      Copier.Range = getChunks(Copier.Copy, Claim, Share);
      return true;
    }
  }
  for (uint32_t Polls = 0; platform::loadAcquire(&Job.Unfinished); ++Polls)
    platform::relax(Polls);
  return false;
}

BACKHAUL_RARE_PHASES void makeCopies(CopierTy &Copier) {
  platform::limitRegisters();
#pragma unroll 1
  while (Copier.NumLeft) {
    beginCopy(Copier);
    while (!Copier.Job || claimRange(Copier)) {
      copyRange(Copier);
      if (!Copier.Job)
        break;
    }
  }
}

/// Has all lanes of a helper's \p Warp copy one chunk of \p Job. Returns false
/// if no chunk was left.
BACKHAUL_DEVICE bool helpWithJob(const platform::WarpTy &Warp, BulkJobTy &Job) {
  constexpr uint32_t CellsInFlight = 8;
  int32_t Claim = 0;
  if (Warp.rank() == 0 &&
      static_cast<int32_t>(platform::loadAcquire(&Job.Unclaimed)) > 0)
    Claim = platform::fetchSubtract(&Job.Unclaimed, 1);
  Warp.sync();
  Claim = static_cast<int32_t>(Warp.broadcast(Claim));
  if (Claim <= 0)
    return false;

  RangeTy Chunk = getChunks(Job.Copy, Claim, 1);
  if (Warp.rank() == 0)
    copyEdges(Chunk);
  RangeTy Cells = Chunk.getWholeCells();
  uint32_t Step = Warp.size() * CellSize;
  for (uint32_t At = Warp.rank() * CellSize; At < Cells.Size;
       At += CellsInFlight * Step)
    copyCells<CellsInFlight>(Cells.To + At, Cells.From + At, Step,
                             (Cells.Size - At + Step - 1) / Step);
  platform::fenceForHost();
  Warp.sync();
  if (Warp.rank() == 0)
    platform::fetchSubtract(&Job.Unfinished, 1);
  return true;
}

} // namespace backhaul::reverse::client

#endif // BACKHAUL_REVERSE_OFFLOAD_CLIENT_STEPS_H
