//===- DeviceHeap.cpp - The memory of the device runtime's heap -----------===//

#include "common/program/DeviceHeap.h"

#include "common/support/Trace.h"

#include <bit>
#include <cstring>

namespace backhaul {

using llvm::SaturatingAdd;
using llvm::SaturatingMultiply;

static constexpr uint64_t SmallestSegment = 2 * MiB;
static constexpr uint64_t LargestSegment =
    uint64_t{MaxSegmentGranules} * HeapGranule;
static_assert(LargestSegment < SmallestSegment << NumHeapSlots);

/// Unless the user asks for more, a segment takes at most the device's memory
/// divided by this.
static constexpr uint64_t LargestShareDivisor = 8;

/// Device code looks for room at random places, which is fast only while most
/// of the segment is free. So known needs count this many times.
static constexpr uint64_t HeapHeadroom = 3;

/// Code with unknown needs gets this much for each thread, and on top of that
/// the device's memory divided by UnknownShareDivisor.
static constexpr uint64_t UnknownThreadBytes = 4 * KiB;
static constexpr uint64_t UnknownShareDivisor = 256;

/// The most blocks that a multiprocessor of any supported GPU runs at once.
static constexpr uint64_t MaxTeamsPerMultiprocessor = 32;

Expected<std::optional<HeapNeedTy>>
readHeapNeed(const ImageSymbolsTy &Symbols) {
  auto Link = Symbols.find(HeapLinkName);
  if (Link == Symbols.end() || !Link->second.IsDefined)
    return std::nullopt;
  std::optional<HeapNeedTy> Sum;
  for (const auto &[Name, Symbol] : Symbols) {
    if (!Symbol.IsDefined || !Name.starts_with(HeapNeedPrefix))
      continue;
    HeapNeedTy Need = {};
    if (Symbol.Contents.size() == sizeof(Need))
      std::memcpy(&Need, Symbol.Contents.data(), sizeof(Need));
    if (Need.Version != HeapVersion)
      return makeError("it uses the device heap of another release of Backhaul "
                       "('{0}' does not have version {1}); rebuild it with "
                       "this release",
                       Name, HeapVersion);
    if (Sum) {
      Need.IsUnbounded |= Sum->IsUnbounded;
      Need.ThreadBytes = SaturatingAdd(Need.ThreadBytes, Sum->ThreadBytes);
      Need.TeamBytes = SaturatingAdd(Need.TeamBytes, Sum->TeamBytes);
    }
    Sum = Need;
  }
  // A linker may drop the constants, since no code refers to them.
  if (!Sum && Link->second.IsUsed)
    return HeapNeedTy{HeapVersion, /*IsUnbounded=*/true, 0, 0};
  return Sum;
}

static uint64_t raiseTo(std::atomic<uint64_t> &Maximum, uint64_t Value) {
  uint64_t Old = Maximum;
  while (Old < Value && !Maximum.compare_exchange_weak(Old, Value)) {
  }
  return std::max(Old, Value);
}

Expected<bool> DeviceHeapTy::fill(SlotTy &Slot, size_t Size,
                                  function_ref<Error(void *)> Prepare) {
  // Only threads that need this very slot wait for the one that fills it.
  StateTy Found = StateTy::Empty;
  waitUntil([&] {
    Found = StateTy::Empty;
    Slot.State.compare_exchange_strong(Found, StateTy::Filling,
                                       std::memory_order_acquire);
    return Found != StateTy::Filling;
  });
  if (Found == StateTy::Ready)
    return true;
  // If the cause is a fault and not a lack of memory, the caller's next use of
  // the device reports it.
  bool HasRoom =
      !llvm::errorToBool(Device.allocate(Size).moveInto(Slot.Memory));
  Error Err = HasRoom ? Prepare(Slot.Memory.get()) : Error::success();
  Slot.State.store(HasRoom && !Err ? StateTy::Ready : StateTy::Empty,
                   std::memory_order_release);
  if (Err)
    return Err;
  return HasRoom;
}

Expected<HeapLinkTy> DeviceHeapTy::getLink() {
  Expected<bool> IsFilled = fill(Table, sizeof(HeapTableTy), [&](void *Memory) {
    return Device.runOnStream([&](GenericStreamTy &Stream) {
      HeapTableTy Empty = {};
      return Stream.upload(Memory, &Empty, sizeof(Empty));
    });
  });
  if (!IsFilled)
    return IsFilled.takeError();
  if (*IsFilled)
    return HeapLinkTy{HeapVersion,
                      static_cast<HeapTableTy *>(Table.Memory.get())};
  if (Error Err = Device.checkUsable())
    return Err;
  return makeError("out of device memory: cannot allocate the table of the "
                   "device heap; map or allocate less at a time");
}

Error DeviceHeapTy::publishSegment(size_t Index, void *Memory, uint64_t Size) {
  size_t BitmapSize = llvm::alignTo(Size / HeapGranule, 64) / 8;
  size_t Overhead = llvm::alignTo(sizeof(HeapSegmentTy) + BitmapSize, 4 * KiB);
  HeapSegmentTy Header = {toAddress(Memory) + Overhead,
                          (Size - Overhead) / HeapGranule};
  BACKHAUL_DEBUG("Adding {0} bytes to the device heap", Size);
  return Device.runOnStream([&](GenericStreamTy &Stream) -> Error {
    if (Error Err = Stream.fill(advance(Memory, sizeof(Header)), 0, BitmapSize))
      return Err;
    if (Error Err = Stream.upload(Memory, &Header, sizeof(Header)))
      return Err;
    size_t Slot = offsetof(HeapTableTy, Slots) + Index * sizeof(uint64_t);
    const std::pair<size_t, uint64_t> Steps[] = {
        {Slot, toAddress(Memory)},
        {Slot, toAddress(Memory) | SegmentIsReady},
        {offsetof(HeapTableTy, FirstSlot), Index}};
    for (auto [Offset, Value] : Steps) {
      if (Error Err = Stream.synchronize())
        return Err;
      if (Error Err = Stream.upload(advance(Table.Memory.get(), Offset), &Value,
                                    sizeof(Value)))
        return Err;
    }
    return Error::success();
  });
}

Error DeviceHeapTy::grow(uint64_t Size) {
  if (Error Err = getLink().takeError())
    return Err;
  // When memory is short, go down in large steps, so as to leave some for the
  // program's own data.
  for (uint64_t Part = Size; Part >= SmallestSegment; Part /= 4) {
    size_t Index = llvm::Log2_64(Part / SmallestSegment);
    Expected<bool> IsFilled = fill(Segments[Index], Part, [&](void *Memory) {
      return publishSegment(Index, Memory, Part);
    });
    if (!IsFilled)
      return IsFilled.takeError();
    if (*IsFilled) {
      raiseTo(GrownSize, Size);
      break;
    }
  }
  return Error::success();
}

uint64_t DeviceHeapTy::estimate(const HeapNeedTy &Need, uint64_t NumTeams,
                                uint64_t TeamSize) const {
  const DeviceInfoTy &Info = Device.getInfo();
  NumTeams = std::min(
      NumTeams,
      Info.NumMultiprocessors *
          std::clamp<uint64_t>(Info.MaxThreadsPerMultiprocessor / TeamSize, 1,
                               MaxTeamsPerMultiprocessor));
  uint64_t TeamBytes = SaturatingMultiply(
      llvm::SaturatingMultiplyAdd(Need.ThreadBytes, TeamSize, Need.TeamBytes),
      HeapHeadroom);
  uint64_t Bytes =
      std::min(SaturatingMultiply(TeamBytes, NumTeams), LargestSegment);
  if (Need.IsUnbounded)
    Bytes += NumTeams * TeamSize * UnknownThreadBytes +
             Info.MemorySize / UnknownShareDivisor;
  return Bytes;
}

uint64_t DeviceHeapTy::chooseSegmentSize(uint64_t Bytes) const {
  uint64_t Size = std::min<uint64_t>(
      std::bit_ceil(Bytes),
      std::bit_floor(Device.getInfo().MemorySize / LargestShareDivisor));
  // The user's size is what the program can allocate, so add the bitmap.
  uint64_t Wanted = std::min(MinSize, LargestSegment);
  Wanted = llvm::alignTo(Wanted + Wanted / 128, SmallestSegment);
  return std::clamp(std::max(Size, Wanted), SmallestSegment, LargestSegment);
}

Expected<DeviceHeapTy::ReservationTy>
DeviceHeapTy::reserve(const HeapNeedTy &Need,
                      const LaunchGeometryTy &Geometry) {
  auto Count = [](const std::array<uint32_t, 3> &Extent) {
    return SaturatingMultiply<uint64_t>(uint64_t{Extent[0]} * Extent[1],
                                        Extent[2]);
  };
  uint64_t TeamSize =
      std::clamp<uint64_t>(Count(Geometry.Threads), 1, UINT32_MAX);
  uint64_t Bytes = estimate(Need, Count(Geometry.Blocks), TeamSize);
  uint64_t Limit =
      raiseTo(FullDeviceBytes, estimate(Need, UINT64_MAX, TeamSize));
  uint64_t Size = chooseSegmentSize(std::min(Reserved += Bytes, Limit));
  ReservationTy Reservation(this, {Bytes});
  if (Error Err = Size > GrownSize ? grow(Size) : Error::success())
    return prefixError("cannot grow the device heap", std::move(Err));
  return Reservation;
}

} // namespace backhaul
