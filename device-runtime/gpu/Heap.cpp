//===- Heap.cpp - Memory that any thread can reach ------------------------===//
//
// A block is a run of granules in one segment (abi/DeviceHeap.h). A thread owns
// the block once it has changed all of the run's bits from clear to set. There
// are no size classes, so memory that is released can serve any request.
//
// Hundreds of thousands of threads may allocate at once, so they must not meet
// on one word. Each first tries random places, and only then sweeps the segment
// from its start. But blocks that are strewn about leave no room for larger
// ones, so the random places follow four rules:
//
// 1. They are multiples of the block's size, so equal blocks leave no gaps.
// 2. The lanes of a warp try places next to each other.
// 3. They start in a small part of the segment, which doubles whenever the
//    number of failures has doubled. So the free memory stays mostly in one
//    piece.
// 4. That part is at the low end for small blocks, and at the high end for
//    large ones.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/gpu/Heap.h"

namespace backhaul::device {

extern "C" {
[[gnu::weak, gnu::visibility("protected")]] HeapLinkTy __backhaul_heap = {
    HeapVersion, nullptr};
}

namespace {

constexpr uint32_t GranulesPerWord = 64;
constexpr uint32_t LargestSmallBlock = 4096 / HeapGranule;

/// A block that fits into a segment fewer times than this goes to the lowest
/// place that has room.
constexpr uint32_t FewestRandomPlaces = 128;
/// The part of the segment that a thread tries starts at 1/32.
constexpr uint32_t NumDoublings = 5;
constexpr uint32_t NumRandomTries = 2 << NumDoublings;

/// A run of granules, which is visited one bitmap word at a time from its end.
/// Two threads whose runs overlap thus meet at once, and the loser moves on to
/// a place that is not in the winner's way.
struct RunTy {
  bool isEmpty() const { return First == End; }
  uint32_t getLastIndex() const { return (End - 1) / GranulesPerWord; }
  /// The first of the run's granules in its last word.
  uint32_t getSplit() const {
    return max(First, getLastIndex() * GranulesPerWord);
  }
  uint64_t getLastBits() const {
    return ~uint64_t{0} >> (GranulesPerWord - (End - getSplit()))
                               << getSplit() % GranulesPerWord;
  }
  void dropLastWord() { End = getSplit(); }

  uint32_t First;
  uint32_t End;
};

/// A view of one segment.
class SegmentTy {
public:
  /// Takes the segment that is \p Age slots below the table's first choice.
  SegmentTy(const HeapTableTy &Table, uint32_t FirstSlot, uint32_t Age) {
    uint64_t Slot =
        hardware::load(Table.Slots[(FirstSlot - Age) % NumHeapSlots]);
    if (!(Slot & SegmentIsReady))
      return;
    // The loads of the header and the bitmap depend on the slot's value, and
    // bypass the caches that may be stale. So they need no fence.
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    Header = reinterpret_cast<HeapSegmentTy *>(Slot - SegmentIsReady);
    NumGranules = hardware::load(Header->NumGranules);
  }

  /// \p Count and \p Alignment are in granules.
  void *allocate(uint32_t Count, uint32_t Alignment) const {
    if (Count > NumGranules)
      return nullptr;
    uint32_t Stride = (Count + Alignment - 1) & -Alignment;
    uint32_t NumPlaces = NumGranules / Stride;
    uint32_t Try = NumPlaces < FewestRandomPlaces ? NumRandomTries : 0;
    uint32_t First = 0;
#pragma nounroll
    while (true) {
      bool IsSweeping = Try == NumRandomTries;
      if (!IsSweeping)
        First = choosePlace(NumPlaces, Try++, Count) * Stride;
      First += -(uint32_t(getBegin() / HeapGranule) + First) & (Alignment - 1);
      if (First > NumGranules - Count)
        return nullptr;
      uint32_t Next = skipObstacle({First, First + Count});
      if (!Next && claim({First, First + Count}))
        break;
      // After a lost race, the sweep looks at the same place again, and finds
      // the winner's block there.
      First = IsSweeping ? max(First, Next) : 0;
    }
    // Pairs with the fence in release(), by the granules' previous owners.
    hardware::fence();
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<void *>(getBegin() + uint64_t{First} * HeapGranule);
  }

  /// Returns false if the block is not in this segment.
  bool release(void *Block, uint32_t Count) const {
    if (!Header)
      return false;
    uint64_t First =
        (reinterpret_cast<uint64_t>(Block) - getBegin()) / HeapGranule;
    if (First >= NumGranules)
      return false;
    hardware::fence();
    clear({uint32_t(First), uint32_t(First) + Count});
    return true;
  }

private:
  uint64_t getBegin() const { return hardware::load(Header->Begin); }
  uint64_t &getLastWord(RunTy Run) const {
    return reinterpret_cast<uint64_t *>(Header + 1)[Run.getLastIndex()];
  }

  void clear(RunTy Run) const {
#pragma nounroll
    for (; !Run.isEmpty(); Run.dropLastWord())
      hardware::clearBits(getLastWord(Run), Run.getLastBits());
  }

  /// Returns zero if all of \p Run looks free. Otherwise returns a granule
  /// after the last obstacle, before which no run of this length can start.
  uint32_t skipObstacle(RunTy Run) const {
#pragma nounroll
    for (; !Run.isEmpty(); Run.dropLastWord()) {
      uint64_t Word = hardware::load(getLastWord(Run));
      if (uint64_t Obstacles = Word & Run.getLastBits()) {
        uint64_t FreeAfter = ~Word & ~uint64_t{0}
                                         << (63 - __builtin_clzll(Obstacles));
        return Run.getLastIndex() * GranulesPerWord +
               (FreeAfter ? __builtin_ctzll(FreeAfter) : GranulesPerWord);
      }
    }
    return 0;
  }

  /// Sets all bits of \p Run, or leaves them as they were and returns false.
  bool claim(RunTy Run) const {
#pragma nounroll
    for (RunTy Rest = Run; !Rest.isEmpty(); Rest.dropLastWord()) {
      uint64_t &Word = getLastWord(Rest);
      uint64_t Bits = Rest.getLastBits();
      if (uint64_t Taken = hardware::setBits(Word, Bits) & Bits) {
        hardware::clearBits(Word, Bits & ~Taken);
        clear({Rest.End, Run.End});
        return false;
      }
    }
    return true;
  }

  /// Never returns the last place, so that a block still fits
  /// after it has been aligned.
  static uint32_t choosePlace(uint32_t NumPlaces, uint32_t Try,
                              uint32_t Count) {
    using hardware::WarpSize;
    // Without the time, a thread would try the places of its own earlier blocks
    // again and again. The factors are odd, and their bits have no pattern.
    uint32_t Random =
        (hardware::blockId() * WarpSize + hardware::threadId() / WarpSize) *
            NumRandomTries +
        Try;
    Random = Random * 0x9E3779B1U + uint32_t(hardware::nanoseconds());
    Random = (Random ^ Random >> 15) * 0x85EBCA6BU;
    uint32_t Doublings = 31 - __builtin_clz(Try | 1);
    uint32_t Range = (NumPlaces - WarpSize - 1) >> (NumDoublings - Doublings);
    uint32_t Place = uint32_t(uint64_t{Random} * Range >> 32) +
                     hardware::threadId() % WarpSize;
    return Count > LargestSmallBlock ? NumPlaces - 2 - Place : Place;
  }

  HeapSegmentTy *Header = nullptr;
  /// Zero if the slot has no segment.
  uint32_t NumGranules = 0;
};

} // namespace

static uint32_t countGranules(size_t Size) {
  return Size ? (Size - 1) / HeapGranule + 1 : 1;
}

[[gnu::always_inline]] void *tryAllocateOnHeap(size_t Size, size_t Alignment) {
  constexpr size_t Limit = size_t{MaxSegmentGranules} * HeapGranule;
  const HeapTableTy *Table = __backhaul_heap.Table;
  if (!Table || Size > Limit || Alignment > Limit)
    return nullptr;
  uint32_t FirstSlot = hardware::load(Table->FirstSlot);
#pragma nounroll
  for (uint32_t Age = 0; Age < NumHeapSlots; ++Age)
    if (void *Block =
            SegmentTy(*Table, FirstSlot, Age)
                .allocate(countGranules(Size), countGranules(Alignment)))
      return Block;
  return nullptr;
}

const char *explainFullHeap() {
  return __backhaul_heap.Table
             ? "the device heap is full; set LIBOMPTARGET_HEAP_SIZE to a size "
               "that holds all that the threads allocate at once, such as 8G"
             : "the host's runtime has provided no device heap; run the "
               "program with the release of Backhaul that built it";
}

BACKHAUL_OUTLINED_ENTRY void *__backhaul_heap_allocate(size_t Size,
                                                       size_t Alignment) {
  if (void *Block = tryAllocateOnHeap(Size, Alignment))
    return Block;
  fail(explainFullHeap());
}

BACKHAUL_OUTLINED_ENTRY void __backhaul_heap_release(void *Block, size_t Size) {
  if (const HeapTableTy *Table = __backhaul_heap.Table) {
    uint32_t FirstSlot = hardware::load(Table->FirstSlot);
#pragma nounroll
    for (uint32_t Age = 0; Age < NumHeapSlots; ++Age)
      if (SegmentTy(*Table, FirstSlot, Age).release(Block, countGranules(Size)))
        return;
  }
  fail("the memory to be freed is not from this device's heap");
}

} // namespace backhaul::device
