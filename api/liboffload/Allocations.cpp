//===- Allocations.cpp - The memory from olMemAlloc -----------------------===//

#include "api/liboffload/Allocations.h"

namespace backhaul::liboffload {

/// Beyond this, a free waits for the work as the driver's would.
static constexpr size_t MaxFreedBytes = 256 * MiB;

/// A program that never waits for its queues does not show what has ended.
static constexpr size_t FreesPerProbe = 64;

static MemoryKindTy toKind(ol_alloc_type_t Type) {
  if (Type == OL_ALLOC_TYPE_DEVICE)
    return MemoryKindTy::Device;
  return Type == OL_ALLOC_TYPE_HOST ? MemoryKindTy::Host
                                    : MemoryKindTy::Managed;
}

Expected<void *> AllocationsTy::allocate(GenericDeviceTy &Device,
                                         ol_alloc_type_t Type, size_t Size) {
  // The pool would not notice that its memory has gone with the context.
  if (Error Err = Device.checkUsable())
    return Err;
  Expected<AllocationTy> Storage = Device.allocate(Size, toKind(Type));
  if (!Storage) {
    llvm::consumeError(Storage.takeError());
    reclaim(EffortTy::Wait);
    Storage = Device.allocate(Size, toKind(Type));
  }
  if (!Storage)
    return blame(Device, OL_ERRC_OUT_OF_RESOURCES, Storage.takeError());
  void *Base = Storage->get();
  std::lock_guard Guard(Lock);
  Live.try_emplace(toAddress(Base), ExtentTy{&Device, Type, Base, Size},
                   std::move(*Storage));
  return Base;
}

Error AllocationsTy::free(void *Base) {
  std::unique_lock Guard(Lock);
  auto Node = Live.extract(toAddress(Base));
  bool IsAnyFreed = !Freed.empty();
  Guard.unlock();
  if (!Node)
    return fail(OL_ERRC_INVALID_ARGUMENT,
                "the address is not from olMemAlloc, or was freed before");

  auto &[Extent, Storage] = Node.mapped();
  // Only a wait can tell when other CUDA code is done with the memory, and that
  // wait covers the queues too.
  if (Extent.Device->mayBeUsedElsewhere(Storage))
    llvm::for_each(Queues.getBusy(), std::mem_fn(&TicketTy::awaitIfSafe));
  if (TicketsTy Users = Queues.getBusy(); !Users.empty()) {
    reclaim(setAside({Extent.Size, std::move(Storage), std::move(Users)}));
    return Error::success();
  }
  Extent.Device->freeExposed(std::move(Storage));
  if (IsAnyFreed)
    reclaim(EffortTy::None);
  return Error::success();
}

AllocationsTy::EffortTy AllocationsTy::setAside(FreedTy Memory) {
  std::lock_guard Guard(Lock);
  FreedBytes += Memory.Size;
  Freed.push_back(std::move(Memory));
  if (FreedBytes > MaxFreedBytes)
    return EffortTy::Wait;
  return Freed.size() % FreesPerProbe ? EffortTy::None : EffortTy::Probe;
}

// The youngest memory waits for all the work that any older one does.
void AllocationsTy::reclaim(EffortTy Effort) {
  SmallVector<FreedTy, 2> Unused;
  std::unique_lock Guard(Lock);
  if (Effort != EffortTy::None && !Freed.empty()) {
    TicketsTy Tickets = Freed.back().Users;
    Guard.unlock();
    for (const TicketTy &Ticket : Tickets) {
      if (Effort == EffortTy::Wait)
        Ticket.awaitIfSafe();
      Ticket.Queue->probe();
    }
    Tickets.clear();
    Guard.lock();
  }
  for (; !Freed.empty() &&
         llvm::all_of(Freed.front().Users, std::mem_fn(&TicketTy::isKnownDone));
       Freed.pop_front()) {
    FreedBytes -= Freed.front().Size;
    Unused.push_back(std::move(Freed.front()));
  }
}

std::optional<ExtentTy> AllocationsTy::find(const void *Address) {
  std::lock_guard Guard(Lock);
  auto Found = findLastOverlap(
      Live, [](const auto &Allocation) { return Allocation.Extent.Size; },
      toAddress(Address));
  return Found == Live.end() ? std::nullopt
                             : std::optional(Found->second.Extent);
}

} // namespace backhaul::liboffload
