//===- Allocations.cpp - The memory from olMemAlloc -----------------------===//

#include "api/liboffload/Allocations.h"

namespace backhaul::liboffload {

/// Once more freed memory than this is pending, a free waits for the queues, as
/// the driver's free would.
static constexpr size_t MaxFreedBytes = 256 * MiB;

/// How often a free polls the queues. Without polling, a program that never
/// waits for its queues would never have its work found done.
static constexpr size_t FreesPerProbe = 64;

static MemoryKindTy toKind(ol_alloc_type_t Type) {
  if (Type == OL_ALLOC_TYPE_DEVICE)
    return MemoryKindTy::Device;
  return Type == OL_ALLOC_TYPE_HOST ? MemoryKindTy::Host
                                    : MemoryKindTy::Managed;
}

Expected<void *> AllocationsTy::allocate(GenericDeviceTy &Device,
                                         ol_alloc_type_t Type, size_t Size) {
  // Check first, since the pool would hand out cached memory even after the
  // driver's context has been lost.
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
  // Only a device-wide wait can tell when other CUDA code is done with the
  // memory. That wait includes the queues, so waiting for them first costs
  // nothing more.
  if (Extent.Device->mayBeUsedElsewhere(Storage))
    llvm::for_each(Queues.getBusy(), std::mem_fn(&TicketTy::awaitIfSafe));
  if (TicketsTy Users = Queues.getBusy(); !Users.empty()) {
    reclaim(setAside({Extent, std::move(Storage), std::move(Users)}));
    return Error::success();
  }
  Extent.Device->freeExposed(std::move(Storage));
  if (IsAnyFreed)
    reclaim(EffortTy::None);
  return Error::success();
}

AllocationsTy::EffortTy AllocationsTy::setAside(FreedTy Memory) {
  std::lock_guard Guard(Lock);
  FreedBytes += Memory.Extent.Size;
  Freed.push_back(std::move(Memory));
  if (FreedBytes > MaxFreedBytes)
    return EffortTy::Wait;
  return Freed.size() % FreesPerProbe ? EffortTy::None : EffortTy::Probe;
}

// Returns the freed memory that is no longer in use to its pools. Only the
// newest entry's tickets are waited for or polled, since they cover the work of
// all older entries.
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
    FreedBytes -= Freed.front().Extent.Size;
    Unused.push_back(std::move(Freed.front()));
  }
  Guard.unlock();
  for (FreedTy &Memory : Unused)
    Memory.Extent.Device->freeExposed(std::move(Memory.Storage));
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
