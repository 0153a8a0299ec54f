//===- Client.h - The device's side of a call -------------------*- C++ -*-===//
//
// Header-only, since CUDA programs compile it in through <backhaul.h>. The
// steps are those at the top of Channel.h.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLIENT_CLIENT_H
#define BACKHAUL_REVERSE_OFFLOAD_CLIENT_CLIENT_H

#include "Column.h"
#include "Steps.h"

namespace backhaul::reverse::client {

constexpr uint32_t NoStep = UINT32_MAX;

/// The state of one lane's call.
struct CallStateTy {
  // The caller fills in these.
  WindowTy *Window;
  ControlTy *Control;
  uint64_t Id;
  uint32_t Image;
  bool IsPost;
  MessageTy Message;

  platform::WarpTy Warp;
  uint32_t SlotIndex;
  /// The upper half of the slot's latest AnswerTy, or NoStep until one arrives.
  uint32_t Step;
  // Only the leader, which is the lane with rank 0, has valid values here.
  uint32_t Sequence;
  uint32_t AnswerTime;

  BACKHAUL_DEVICE SlotTy &getSlot() const { return Window->Slots[SlotIndex]; }
  BACKHAUL_DEVICE ControlTy::LockTy &getLock() const {
    return Control->Locks[SlotIndex];
  }
};

/// Waits until the slot's AnswerTy is for \p Sequence and its upper half
/// differs from \p Known, and returns that half. \p Misses counts the failed
/// polls.
BACKHAUL_DEVICE uint32_t awaitAnswer(const SlotTy &Slot, uint32_t Sequence,
                                     uint32_t Known, uint32_t &Misses) {
  // Each acquire load invalidates the multiprocessor's cache, so a long wait
  // polls with relaxed loads.
  constexpr uint32_t MaxEagerPolls = 8;
  auto IsNew = [=](uint64_t Answer) {
    return static_cast<uint32_t>(Answer) == Sequence && Answer >> 32 != Known;
  };
#pragma unroll 1
  for (Misses = 0;; ++Misses) {
    if (Misses < MaxEagerPolls || IsNew(platform::peekAtHost(&Slot.Answer)))
      if (uint64_t Answer = platform::loadFromHost(&Slot.Answer); IsNew(Answer))
        return Answer >> 32;
    platform::relax(Misses);
  }
}

/// Returns the next delay before a slot's first poll, given the last delay and
/// its failed polls. One poll takes as long as a doorbell and a quick host
/// function together, so polling slightly too early doubles the wait.
BACKHAUL_DEVICE uint32_t learnAnswerTime(uint32_t Cycles, uint32_t Misses) {
  constexpr uint32_t MaxCycles = 2400;
  constexpr uint32_t Later = 192;
  constexpr uint32_t Sooner = 4;
  if (Misses == 1)
    return Cycles < MaxCycles ? Cycles + Later : 0;
  return Cycles > Sooner ? Cycles - Sooner : 0;
}

/// Locks a free slot. Returns its index, and its last sequence number in \p
/// Sequence.
BACKHAUL_DEVICE uint32_t lockSlot(WindowTy &Window, ControlTy &Control,
                                  uint32_t &Sequence) {
  uint32_t Index = platform::getWarpHint() % NumSlots;
  uint32_t Word = 0;
#pragma unroll 1
  for (uint32_t Tries = 1; (Word = platform::fetchOrAcquire(
                                &Control.Locks[Index].Word, SlotLocked)) &
                           SlotLocked;
       ++Tries) {
    Index = (Index + 1) % NumSlots;
    // Back off: thousands of warps may be waiting, and their atomics must not
    // slow down the slots' owners.
    platform::relax(8 * Tries);
  }
  Sequence = Word >> SequenceShift;
  if (uint32_t Misses = 0; Word & SlotPosted)
    awaitAnswer(Window.Slots[Index], Sequence, NoStep, Misses);
  return Index;
}

BACKHAUL_PHASE void takeSlot(CallStateTy &Call) {
  platform::WarpTy Warp = Call.Warp;
  WindowTy &Window = *Call.Window;
  uint32_t Index = 0;
  if (Warp.rank() == 0) {
    uint32_t Last = 0;
    Index = lockSlot(Window, *Call.Control, Last);
    Call.Sequence = (Last + 1) & SequenceMask;
  }
  Warp.sync();
  Index = Warp.broadcast(Index);
  Call.SlotIndex = Index;
  Call.Message.Column = {Window.Slots[Index].Cells + Warp.rank(), Warp.size()};
}

/// Completes the request and rings the doorbell. Returns whether the lanes have
/// to wait for an answer.
BACKHAUL_PHASE bool sendRequest(CallStateTy &Call) {
  platform::WarpTy Warp = Call.Warp;
  // This load overlaps with the doorbell's fence.
  uint32_t AnswerTime = platform::loadRelaxed(&Call.getLock().AnswerTime);
  writeHeader(Call.Message, Call.Id, Call.Image);
  bool IsPost = Warp.all(Call.IsPost);
  bool CanLeave = IsPost && Warp.all(Call.Message.IsComplete);
  Call.Step = NoStep;
  Warp.sync();
  if (Warp.rank() == 0) {
    Call.getSlot().Header = {Warp.size(), IsPost};
    platform::storeForHost(&Call.Window->Doorbells[Call.SlotIndex],
                           Call.Sequence);
    Call.AnswerTime = AnswerTime;
  }
  return !CanLeave;
}

/// Reports the previous step as done, if there was one, and waits for the
/// server. Returns true for another step, and false for the final answer.
BACKHAUL_PHASE bool awaitStep(CallStateTy &Call) {
  platform::WarpTy Warp = Call.Warp;
  uint32_t Step = Call.Step;
  // Wait for the lane that made the copies, so that the leader's release store
  // covers them.
  if (Step != NoStep)
    Warp.sync();
  if (Warp.rank() == 0) {
    SlotTy &Slot = Call.getSlot();
    uint32_t Sequence = Call.Sequence;
    if (Step == NoStep)
      platform::idle(Call.AnswerTime);
    else
      platform::storeForHost(&Slot.StepDone, uint64_t{Step} << 32 | Sequence);
    uint32_t Misses = 0;
    Step = awaitAnswer(Slot, Sequence, Step, Misses);
    if (!Step)
      platform::storeRelaxed(&Call.getLock().AnswerTime,
                             learnAnswerTime(Call.AnswerTime, Misses));
  }
  Warp.sync();
  Step = Warp.broadcast(Step);
  Call.Step = Step;
  return Step;
}

template <typename FindScratchTy>
BACKHAUL_DEVICE void takeStep(const CallStateTy &Call,
                              FindScratchTy FindScratch) {
  if (Call.Warp.rank() != (Call.Step >> 16 & 0xff))
    return;
  CopierTy Copier;
  Copier.Scratch = FindScratch();
  Copier.Control = Call.Control;
  Copier.Next = Call.getSlot().Copies;
  Copier.NumLeft = Call.Step >> 24;
  makeCopies(Copier);
}

BACKHAUL_DEVICE void releaseSlot(const CallStateTy &Call) {
  // The slot's next owner must not overwrite a reply that is being read. That
  // needs no fence, since a lane that gets here has used all that it loaded.
  Call.Warp.sync();
  if (Call.Warp.rank() == 0)
    platform::storeRelaxed(
        &Call.getLock().Word,
        Call.Sequence << SequenceShift |
            (Call.Step == NoStep ? uint32_t{SlotPosted} : 0));
}

/// Makes one reverse call. Any number of lanes may enter together, each with
/// its own arguments. \p FindScratch returns the lane's ScratchTy, and runs
/// only if the lane has copies to make.
template <typename FindScratchTy>
BACKHAUL_DEVICE void call(WindowTy *Window, ControlTy *Control, uint64_t Id,
                          uint32_t Image, const ItemTy *Items,
                          uint64_t NumItems, bool IsPost,
                          FindScratchTy FindScratch) {
  CallStateTy Call;
  Call.Window = Window;
  Call.Control = Control;
  Call.Id = Id;
  Call.Image = Image;
  Call.IsPost = IsPost;
  Call.Message.Items = Items;
  Call.Message.NumItems = NumItems;

  takeSlot(Call);
  if (Call.Message.NumItems)
    writeItems(Call.Message);
  if (sendRequest(Call))
    while (awaitStep(Call))
      takeStep(Call, FindScratch);
  if (Call.Message.ReplyItems)
    readReply(Call.Message);
  releaseSlot(Call);
}

/// Makes a call or post of <backhaul.h>. The payload is one private item, and
/// image 0 stands for the registered functions.
template <typename FindScratchTy>
BACKHAUL_DEVICE void callFunction(void *Window, void *Control, uint64_t Id,
                                  const void *Payload, uint64_t Size,
                                  bool IsPost, FindScratchTy FindScratch) {
  auto Address = reinterpret_cast<uint64_t>(Payload);
  ItemTy Item = {Address, Address, Size,
                 ItemPrivate | ItemParameter | ItemTo |
                     (IsPost ? 0 : uint64_t{ItemFrom})};
  call(static_cast<WindowTy *>(Window), static_cast<ControlTy *>(Control), Id,
       /*Image=*/0, &Item, 1, IsPost, FindScratch);
}

} // namespace backhaul::reverse::client

#endif // BACKHAUL_REVERSE_OFFLOAD_CLIENT_CLIENT_H
