//===- MappingTableTest.cpp - The table against a plain list --------------===//

#include "api/openmp/mapping/MappingTable.h"

#include "test/unit/Property.h"

#include <list>
#include <thread>

using namespace backhaul;
using namespace backhaul::omptarget;
using KindTy = MappingTy::KindTy;

namespace {

/// What the specification says of one mapping.
struct EntryTy {
  bool overlaps(uintptr_t Other, size_t Length) const {
    return Other < Begin + Size && Begin < Other + Length;
  }

  /// The extended address range of OpenMP 5.1.
  bool isPointedToBy(uintptr_t Address) const {
    return overlaps(Address, 1) || (Base <= Address && Address < Begin) ||
           (Begin < Address && Address <= Base);
  }

  /// Returns whether the mapping is to go.
  bool release(MappingTy::ChangeTy Change) {
    if (Change.Delete)
      Dynamic = 0;
    else if (Change.Dynamic)
      Dynamic = std::max(Dynamic - 1, 0);
    if (Change.Hold)
      Hold = std::max(Hold - 1, 0);
    return IsCounted && !Dynamic && !Hold;
  }

  uintptr_t Base;
  uintptr_t Begin;
  size_t Size;
  bool IsCounted;
  int Dynamic = 0;
  int Hold = 0;
  MappingRefTy Real = nullptr;
};

/// RapidCheck can print numbers, and would follow pointers.
uintptr_t idOf(const MappingRefTy &Mapping) { return toAddress(Mapping.get()); }

class MappingTableTest : public testing::Test {
protected:
  /// Few enough places for ranges to touch and collide. The large unit spreads
  /// them over the table's shards, and makes some span several.
  uintptr_t pickAddress() const { return pick(8, 200) * Unit + pick(0, 2) - 1; }
  size_t pickLength() const {
    return std::max<size_t>(pick(0, 6) * Unit + pick(0, 2), 2) - 1;
  }

  static MappingTy::ChangeTy pickChange() {
    bool IsHold = pick(0, 3) == 0;
    return {!IsHold, IsHold};
  }

  EntryTy *findLowest(uintptr_t Begin, size_t Size) {
    EntryTy *Lowest = nullptr;
    for (EntryTy &Entry : Model)
      if (Entry.overlaps(Begin, Size) &&
          (!Lowest || Entry.Begin < Lowest->Begin))
        Lowest = &Entry;
    return Lowest;
  }

  void enter() {
    uintptr_t Begin = pickAddress();
    EntryTy New = {pick(0, 2) ? Begin : pickAddress(), Begin, pickLength(),
                   pick(0, 5) != 0};
    New.Real = llvm::makeIntrusiveRefCnt<MappingTy>(
        New.IsCounted ? KindTy::Counted : KindTy::Global, New.Base, Begin,
        New.Size, Begin + DeviceShift, nullptr);
    EntryTy *Entry = findLowest(Begin, New.Size);
    RC_ASSERT(idOf(Table.insert(*New.Real)) == (Entry ? idOf(Entry->Real) : 0));
    if (!Entry)
      Entry = &Model.emplace_back(New);
    MappingTy::ChangeTy Change = pickChange();
    RC_ASSERT(Entry->Real->acquire(Change));
    Entry->Dynamic += Change.Dynamic;
    Entry->Hold += Change.Hold;
  }

  void exit() {
    auto Entry = std::next(Model.begin(), pick(0, Model.size() - 1));
    MappingTy::ChangeTy Change = pickChange();
    Change.Delete = Change.Dynamic && pick(0, 3) == 0;
    bool IsLast = Entry->release(Change);
    RC_ASSERT(Entry->Real->foresee(Change).first == IsLast);
    RC_ASSERT(Entry->Real->release(Change) == IsLast);
    if (!IsLast)
      return;
    RC_ASSERT_FALSE(Entry->Real->acquire(Change));
    RC_ASSERT(idOf(Table.findPresent(Entry->Begin)) == 0U);
    Table.remove(*Entry->Real);
    Model.erase(Entry);
  }

  void closeLibrary() {
    uintptr_t Begin = pickAddress();
    size_t Size = 4 * pickLength();
    Table.removeLibrary(Begin, Begin + Size);
    Model.remove_if([&](EntryTy &Entry) { return Entry.Begin - Begin < Size; });
  }

  void checkRange(uintptr_t Begin, size_t Size) {
    EntryTy *Entry = findLowest(Begin, Size);
    uintptr_t Id = Entry ? idOf(Entry->Real) : 0;
    RC_ASSERT(idOf(Table.findByHost(Begin, Size)) == Id);
    RC_ASSERT(idOf(Table.findByDevice(Begin + DeviceShift, Size)) == Id);
    bool IsInside = Entry && Entry->overlaps(Begin, 1) &&
                    Entry->overlaps(Begin + Size - 1, 1);
    RC_ASSERT(idOf(Table.findPresent(Begin, Size)) == (IsInside ? Id : 0));
  }

  /// A pointer must find the mapping that holds it, or else a neighbour whose
  /// extended range does. It may find any other such mapping instead.
  void checkPointer(uintptr_t Address) {
    uintptr_t Found = idOf(Table.findForPointer(Address));
    if (EntryTy *Holder = findLowest(Address, 1)) {
      RC_ASSERT(Found == idOf(Holder->Real));
      return;
    }
    for (EntryTy &Entry : Model) {
      RC_ASSERT(Entry.isPointedToBy(Address) || Found != idOf(Entry.Real));
      uintptr_t GapBegin = std::min(Address, Entry.Begin + Entry.Size);
      uintptr_t GapEnd = std::max(Address + 1, Entry.Begin);
      if (Entry.isPointedToBy(Address) &&
          !findLowest(GapBegin, GapEnd - GapBegin))
        RC_ASSERT(Found != 0U);
    }
  }

  static constexpr uintptr_t DeviceShift = (uintptr_t{1} << 40) + 3 * MiB;
  size_t Unit = 1;
  MappingTableTy Table;
  std::list<EntryTy> Model;
};

RC_GTEST_FIXTURE_PROP(MappingTableTest, AgreesWithTheModel, ()) {
  Unit = pick(0, 1) ? 4 : 2 * MiB;
  for (size_t Steps = pick(1, 80); Steps; --Steps) {
    size_t Choice = Model.empty() ? 0 : pick(0, 20);
    if (Choice < 13)
      enter();
    else if (Choice < 20)
      exit();
    else
      closeLibrary();
    uintptr_t Address = pickAddress();
    checkRange(Address, pickLength());
    checkPointer(Address);
  }
  Model.sort([](EntryTy &A, EntryTy &B) { return A.Begin < B.Begin; });
  auto All = Table.getAll();
  RC_ASSERT(All.size() == Model.size());
  for (auto [Real, Entry] : llvm::zip(All, Model))
    RC_ASSERT(idOf(Real) == idOf(Entry.Real));
}

TEST_F(MappingTableTest, OneOfManyThreadsMakesAndOneRemovesEachMapping) {
  constexpr uintptr_t Begin = 3 * MiB;
  constexpr size_t Size = 10 * MiB;
  std::atomic<int> NumLive = 0;
  std::atomic<uintptr_t> NextStorage = DeviceShift;
  auto Map = [&] {
    for (;;) {
      auto Own = llvm::makeIntrusiveRefCnt<MappingTy>(
          KindTy::Counted, Begin, Begin, Size, NextStorage += Size, nullptr);
      Own->acquire({.Dynamic = true});
      MappingRefTy Other = Table.insert(*Own);
      if (!Other) {
        EXPECT_EQ(++NumLive, 1);
        return Own;
      }
      if (Other->acquire({.Dynamic = true}))
        return Other;
      Other->awaitGone();
    }
  };
  auto Work = [&] {
    for (int Round = 0; Round < 2000; ++Round) {
      MappingRefTy Mapping = Map();
      EXPECT_EQ(Table.findByDevice(Mapping->DeviceBegin + Size - 1, 1),
                Mapping);
      if (Mapping->release({.Dynamic = true})) {
        --NumLive;
        Table.remove(*Mapping);
      }
    }
  };
  {
    std::jthread First(Work), Second(Work), Third(Work);
  }
  EXPECT_TRUE(Table.getAll().empty());
}

} // namespace
