//===- LockedRanges.cpp - The memory given to olMemRegister ---------------===//

#include "api/liboffload/LockedRanges.h"

namespace backhaul::liboffload {

/// Unpins a range. This waits for the gate instead of deferring the call, since
/// the user may free the memory next.
static Error unlock(GenericDeviceTy *Locker, uintptr_t Begin) {
  if (!Locker)
    return Error::success();
  KernelGateTy::QuietTy Quiet = Locker->getGate().acquireQuiet();
  Error Err = Locker->unlockHostMemory(toPointer(Begin));
  if (!Locker->hasFaulted())
    return Err;
  llvm::consumeError(std::move(Err));
  return Error::success();
}

LockedRangesTy::~LockedRangesTy() {
  for (auto &[Begin, Range] : Ranges)
    llvm::consumeError(unlock(Range.Locker, Begin));
}

Expected<void *> LockedRangesTy::add(GenericDeviceTy &Device, void *Pointer,
                                     size_t Size) {
  uintptr_t Begin = toAddress(Pointer);
  if (Size > UINTPTR_MAX - Begin)
    return fail(OL_ERRC_INVALID_SIZE, "the range passes the end of memory");
  std::unique_lock Guard(Lock);
  auto Found = Ranges.end();
  RangeRemoved.wait(Guard, [&] {
    Found = findLastOverlap(Ranges, &RangeTy::Size, Begin, Size);
    return Found == Ranges.end() || Found->second.NumUsers > 0;
  });
  if (Found == Ranges.end())
    Found = Ranges.emplace(Begin, RangeTy{Size, toPointer(Begin)}).first;
  auto &[Base, Range] = *Found;
  if (Begin < Base || Begin + Size > Base + Range.Size)
    return fail(OL_ERRC_INVALID_ARGUMENT,
                "the range overlaps a registered one, but is not inside it");

  if (!Range.Locker && !Device.isPageLocked(toPointer(Base), Range.Size)) {
    if (Error Err = Device.lockHostMemory(toPointer(Base), Range.Size)
                        .moveInto(Range.DeviceAddress)) {
      if (!Range.NumUsers)
        Ranges.erase(Found);
      return Err;
    }
    Range.Locker = &Device;
  }
  ++Range.NumUsers;
  return advance(Range.DeviceAddress, Begin - Base);
}

Error LockedRangesTy::remove(void *Address) {
  std::unique_lock Guard(Lock);
  auto Found = findLastOverlap(Ranges, &RangeTy::Size, toAddress(Address));
  if (Found == Ranges.end() || Found->second.NumUsers == 0)
    return fail(OL_ERRC_INVALID_ARGUMENT, "the address is not registered");
  if (--Found->second.NumUsers > 0)
    return Error::success();
  Guard.unlock();
  Error Err = unlock(Found->second.Locker, Found->first);
  Guard.lock();
  Ranges.erase(Found);
  RangeRemoved.notify_all();
  return Err;
}

} // namespace backhaul::liboffload
