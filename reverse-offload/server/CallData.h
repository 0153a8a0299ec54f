//===- CallData.h - A call's data on the host -------------------*- C++ -*-===//
//
// Gives the items of one call their host storage, as protocol/Region.h defines
// it, and moves their data.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_CALLDATA_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_CALLDATA_H

#include "reverse-offload/server/Call.h"
#include "reverse-offload/server/HostEnvironment.h"

namespace backhaul::reverse {

/// The host storage of a call's items. One object is reused for many calls, one
/// at a time.
class CallDataTy {
public:
  /// \p Scratch supplies temporary host storage beyond the first few kilobytes.
  CallDataTy(HostEnvironmentTy &Host, MemoryPoolTy &Scratch)
      : Host(Host), Scratch(Scratch) {}

  /// Gives the items storage, copies their data in, and builds the arguments.
  /// \p ItemNames is only for messages.
  Error enter(CallTy &Call, CallerTy &Caller, ArrayRef<const char *> ItemNames);

  /// Valid between enter() and leave().
  MutableArrayRef<void *> getArguments() { return Arguments; }

  Error leave(CallTy &Call, CallerTy &Caller);

  /// The bytes copied in both directions since enter() began.
  size_t getCopiedBytes() const { return CopiedBytes; }

private:
  /// Device bytes and their counterpart on the host.
  struct StorageTy {
    uintptr_t Begin = 0;
    uintptr_t End = 0;
    /// The host address minus the device address.
    uintptr_t Shift = 0;
    bool IsOriginal = false;

    void *toHost(uintptr_t Device) const { return toPointer(Device + Shift); }
  };

  /// A host pointer that is changed for the duration of the call.
  struct AttachmentTy {
    void *Pointer;
    uintptr_t ValueAfterwards;
  };

  Error resolve(ArrayRef<ItemTy> Items, ArrayRef<const char *> ItemNames);
  Error allocateTemporaries(ArrayRef<ItemTy> Items);
  std::optional<StorageTy> findStorage(uintptr_t Device);
  std::optional<StorageTy> findPointee(uintptr_t Pointer,
                                       ArrayRef<ItemTy> Items);
  void attachPointers(ArrayRef<ItemTy> Items);
  void makeArguments(ArrayRef<ItemTy> Items);
  Error copyItems(CallTy &Call, CallerTy &Caller, ItemFlags Direction);
  Error copyAroundPointers(CallerTy &Caller, const StorageTy &Storage,
                           ItemFlags Direction);

  HostEnvironmentTy &Host;
  MemoryPoolTy &Scratch;

  /// The storage of each item; an empty range for items that have none.
  SmallVector<StorageTy, 8> Storages;
  /// The indices of mapped items that need temporary storage, by address.
  SmallVector<uint32_t, 8> Temporaries;
  /// The ranges that those items form where they overlap or touch, by address.
  SmallVector<StorageTy, 8> Blocks;
  /// The device addresses of the call's ItemAttach pointers, sorted.
  SmallVector<uintptr_t, 4> AttachedAddresses;
  /// The device addresses of the attached pointers in one original object.
  /// Copies in either direction skip them.
  SmallVector<uintptr_t, 4> FixedPointers;
  SmallVector<AttachmentTy, 4> Attachments;
  SmallVector<void *, 8> Arguments;
  size_t CopiedBytes = 0;
  AllocationTy LargeStorage;
  alignas(MemoryPoolTy::Alignment) char SmallStorage[8 * KiB];
};

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_CALLDATA_H
