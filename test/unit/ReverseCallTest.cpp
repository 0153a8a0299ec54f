//===- ReverseCallTest.cpp - The real client against the real server ------===//

#include "reverse-offload/client/Client.h"
#include "reverse-offload/server/CallData.h"
#include "test/unit/Property.h"
#include "test/unit/TestHost.h"
#include "test/unit/TestPool.h"

#include "llvm/ADT/Sequence.h"

#include <cstring>
#include <numeric>

using namespace backhaul;
using namespace backhaul::reverse;

namespace {

constexpr uint64_t ToFrom = ItemTo | ItemFrom;

/// Puts every copy off for as long as it may.
struct LazyCallerTy final : CallerTy {
  Error read(void *Host, uintptr_t Device, size_t Size) override {
    Queued.push_back({toAddress(Host), Device, Size, 0});
    return Error::success();
  }
  Error write(uintptr_t Device, const void *Host, size_t Size) override {
    return read(toPointer(Device), toAddress(Host), Size);
  }
  Error flush() override {
    for (const CopyTy &Copy : std::exchange(Queued, {})) {
      std::copy_n(toPointer<char>(Copy.Source), Copy.Size,
                  toPointer<char>(Copy.Destination));
      ++NumCopies;
    }
    return Error::success();
  }

  std::vector<CopyTy> Queued;
  unsigned NumCopies = 0;
};

template <typename T> ItemTy itemOf(T &Object, uint64_t Type) {
  return {toAddress(&Object), toAddress(&Object), sizeof(T), Type};
}

ItemTy pointerTo(void *Pointee) {
  return {toAddress(Pointee), toAddress(Pointee), 0, ItemParameter};
}

template <typename T> ItemTy attachmentOf(T *&Pointer) {
  return {toAddress(Pointer), toAddress(static_cast<void *>(&Pointer)), 0,
          ItemAttach};
}

struct ReverseCallTest : testing::Test {
  using ArgumentsTy = MutableArrayRef<void *>;

  /// Sends \p Items, and runs \p Body as the region.
  Error call(
      ArrayRef<ItemTy> Items,
      function_ref<void(ArgumentsTy)> Body = [](ArgumentsTy) {}) {
    client::MessageTy Sent = send(Items);
    if (Error Err = decode())
      return Err;
    if (Error Err = Data.enter(Call, Caller, {"first", "second"}))
      return Err;
    Body(Data.getArguments());
    if (Error Err = Data.leave(Call, Caller))
      return Err;
    EXPECT_EQ(Call.finishReply(), Sent.ReplyItems ? Sent.NumReplyRows : 0);
    if (Sent.ReplyItems)
      client::readReply(Sent);
    return Error::success();
  }

  client::MessageTy send(ArrayRef<ItemTy> Items) {
    client::MessageTy Message = {};
    Message.Column = {Slot->Cells, 1};
    Message.Items = Items.data();
    Message.NumItems = Items.size();
    client::writeItems(Message);
    client::writeHeader(Message, /*Id=*/77, /*Image=*/3);
    return Message;
  }
  Error decode() { return Call.decode({Slot->Cells, 1}, Caller); }

  template <typename T> void map(T &OnHost, T &OnDevice) {
    Host.Mappings.push_back(
        {toAddress(&OnDevice), toAddress(&OnHost), sizeof(T)});
  }

  std::unique_ptr<SlotTy> Slot = std::make_unique<SlotTy>();
  LazyCallerTy Caller;
  TestHostTy Host;
  TestPoolTy Scratch{64 * MiB};
  CallTy Call;
  CallDataTy Data{Host, Scratch.Pool};
};

TEST_F(ReverseCallTest, SmallDataTravelsInTheCells) {
  int In = 5, Out = 0;
  ASSERT_SUCCESS(call({{42, 0, 0, ItemLiteral | ItemParameter},
                       itemOf(In, ItemTo | ItemParameter),
                       itemOf(Out, ItemFrom | ItemParameter)},
                      [](ArgumentsTy Arguments) {
                        EXPECT_EQ(toAddress(Arguments[0]), 42U);
                        *static_cast<int *>(Arguments[2]) =
                            ++*static_cast<int *>(Arguments[1]);
                      }));
  EXPECT_EQ(Call.getHeader().Id, 77U);
  EXPECT_EQ(Call.getHeader().Image, 3U);
  EXPECT_EQ(In, 5);
  EXPECT_EQ(Out, 6);
  EXPECT_EQ(Caller.NumCopies, 0U);
}

TEST_F(ReverseCallTest, OriginalsAreCopiedOnlyIfAlways) {
  int OnHost = 1, OnDevice = 2;
  map(OnHost, OnDevice);
  auto AddTen = [&](ArgumentsTy Arguments) {
    EXPECT_EQ(Arguments[0], &OnHost);
    OnHost += 10;
  };
  ASSERT_SUCCESS(call(itemOf(OnDevice, ToFrom | ItemParameter), AddTen));
  EXPECT_EQ(std::pair(OnHost, OnDevice), std::pair(11, 2));
  ASSERT_SUCCESS(
      call(itemOf(OnDevice, ToFrom | ItemAlways | ItemParameter), AddTen));
  EXPECT_EQ(std::pair(OnHost, OnDevice), std::pair(12, 12));
}

TEST_F(ReverseCallTest, PrivateItemsShareNothing) {
  int OnHost = 1, OnDevice = 2;
  map(OnHost, OnDevice);
  ItemTy Item = itemOf(OnDevice, ItemPrivate | ItemTo | ItemParameter);
  ASSERT_SUCCESS(call({Item, Item}, [](ArgumentsTy Arguments) {
    for (void *Argument : Arguments)
      EXPECT_EQ(std::exchange(*static_cast<int *>(Argument), 9), 2);
  }));
  EXPECT_EQ(std::pair(OnHost, OnDevice), std::pair(1, 2));
}

TEST_F(ReverseCallTest, TranslatesPointersIntoWhatIsOnTheHost) {
  int OnHost[4], OnDevice[4], Local[4] = {}, Unknown[2] = {};
  map(OnHost, OnDevice);
  ASSERT_SUCCESS(
      call({pointerTo(&OnDevice[3]), pointerTo(&Local[2]),
            pointerTo(&Unknown[1]), itemOf(Local, ItemTo | ItemParameter)},
           [&](ArgumentsTy Arguments) {
             EXPECT_EQ(Arguments[0], &OnHost[3]);
             EXPECT_EQ(Arguments[1], static_cast<int *>(Arguments[3]) + 2);
             EXPECT_EQ(Arguments[2], &Unknown[1]);
           }));
}

TEST_F(ReverseCallTest, TranslatesPointersToTheEndOfTemporaries) {
  int Local[3][4] = {};
  ASSERT_SUCCESS(
      call({itemOf(Local[0], ItemTo | ItemParameter), itemOf(Local[1], ItemTo),
            pointerTo(Local[1]), pointerTo(Local[2]), pointerTo(&Local[2][1])},
           [&](ArgumentsTy Arguments) {
             EXPECT_EQ(Arguments[1], static_cast<int *>(Arguments[0]) + 4);
             EXPECT_EQ(Arguments[2], static_cast<int *>(Arguments[0]) + 8);
             EXPECT_EQ(Arguments[3], &Local[2][1]);
           }));
}

TEST_F(ReverseCallTest, TellsTheEndOfAMappingFromTheNextAllocation) {
  constexpr size_t Chunk = MemoryPoolTy::Alignment;
  alignas(Chunk) char Pool[3][Chunk];
  char Full[Chunk];
  int Short = 0;
  map(Full, Pool[0]);
  Host.Mappings.push_back(
      {toAddress(Pool[2]), toAddress(&Short), sizeof Short});
  ASSERT_SUCCESS(call({pointerTo(Pool[1]), pointerTo(&Pool[2][sizeof Short])},
                      [&](ArgumentsTy Arguments) {
                        EXPECT_EQ(Arguments[0], &Pool[1]);
                        EXPECT_EQ(Arguments[1], &Short + 1);
                      }));
  ASSERT_SUCCESS(call(
      {pointerTo(Pool[1]), pointerTo(Pool[0])}, [&](ArgumentsTy Arguments) {
        EXPECT_EQ(Arguments[0], static_cast<void *>(std::end(Full)));
      }));
}

struct NodeTy {
  int *Pointer;
  int64_t Value;
};

TEST_F(ReverseCallTest, AttachesPointersForTheLengthOfTheCall) {
  int Pointee = 1, HostsOwn = 0;
  NodeTy Local = {&Pointee, 0}, OnDevice = Local, OnHost = {&HostsOwn, 0};
  map(OnHost, OnDevice);
  for (NodeTy *Node : {&Local, &OnDevice}) {
    ASSERT_SUCCESS(call({itemOf(*Node, ToFrom | ItemAlways | ItemParameter),
                         attachmentOf(Node->Pointer), itemOf(Pointee, ToFrom)},
                        [&](ArgumentsTy Arguments) {
                          auto &Seen = *static_cast<NodeTy *>(Arguments[0]);
                          EXPECT_NE(Seen.Pointer, &Pointee);
                          Seen.Value = ++*Seen.Pointer;
                        }));
    EXPECT_EQ(Node->Pointer, &Pointee);
    EXPECT_EQ(Node->Value, Pointee);
  }
  EXPECT_EQ(Pointee, 3);
  EXPECT_EQ(OnHost.Pointer, &HostsOwn);
}

TEST_F(ReverseCallTest, LeavesPointersThatTheHostAttachedAlone) {
  int Pointees[2];
  NodeTy OnHost = {&Pointees[0], 0}, OnDevice = {&Pointees[1], 7};
  map(OnHost, OnDevice);
  Host.Attached.push_back(toAddress(&OnDevice));
  ASSERT_SUCCESS(call(itemOf(OnDevice, ToFrom | ItemAlways),
                      [&](ArgumentsTy) { ++OnHost.Value; }));
  EXPECT_EQ(OnHost.Pointer, &Pointees[0]);
  EXPECT_EQ(OnDevice.Pointer, &Pointees[1]);
  EXPECT_EQ(OnDevice.Value, 8);
}

TEST_F(ReverseCallTest, NamesTheItemThatIsWrong) {
  constexpr uint64_t Second = uint64_t{2} << ItemNameShift;
  int OnHost = 0, OnDevice[2] = {};
  EXPECT_FAILURE(call(itemOf(OnDevice, ItemPresent | Second)),
                 "'second' has the 'present' modifier");
  EXPECT_FAILURE(call(ItemTy{8, 8, UINT64_MAX, 2 * Second}),
                 "'unknown' has the impossible size -1");
  EXPECT_FAILURE(call(ItemTy{8, 8, uint64_t{1} << 40, 0}),
                 "out of test memory");
  map(OnHost, OnDevice[0]);
  EXPECT_FAILURE(call(itemOf(OnDevice, ItemTo | Second)),
                 "'second' (8 bytes) extends beyond the 4 bytes");
  ASSERT_SUCCESS(call(itemOf(OnDevice, ItemTo | ItemImplicit)));
}

TEST_F(ReverseCallTest, RefusesDamagedRequests) {
  int Value = 0;
  auto DecodeWith = [&](uint16_t NumItems, uint16_t NumRows) {
    send(itemOf(Value, ToFrom));
    Slot->Cells[0] =
        std::bit_cast<CellTy>(CallHeaderTy{0, 0, NumItems, NumRows});
    return decode();
  };
  ASSERT_SUCCESS(DecodeWith(1, 4));
  EXPECT_FAILURE(DecodeWith(1, CellsPerSlot + 1), "longer than its slot");
  EXPECT_FAILURE(DecodeWith(MaxInlineItems + 1, 4), "too many items");
  EXPECT_FAILURE(DecodeWith(2, 4), "an item is missing");
  EXPECT_FAILURE(DecodeWith(1, 3), "does not match its items");
  EXPECT_FAILURE(DecodeWith(ItemsElsewhere, 3), "list of items is missing");
  EXPECT_FAILURE(DecodeWith(ItemsElsewhere, 2), "items, but the limit is");
}

/// Covers items in the cells and behind them, overlaps, and lists so long that
/// the server has to fetch them.
RC_GTEST_FIXTURE_PROP(ReverseCallTest, TemporariesMirrorTheDevice, ()) {
  std::vector<uint8_t> Device(32 * KiB);
  std::iota(Device.begin(), Device.end(), 0);
  std::vector<uint8_t> Model = Device;
  uintptr_t Base = toAddress(Device.data());
  std::vector<ItemTy> Items(pickSize(7));
  for (ItemTy &Item : Items)
    Item = {Base, Base + pickSize(14), pickSize(10),
            ItemParameter | (pick(0, 1) ? ToFrom : uint64_t{ItemTo})};

  auto Region = [&](ArgumentsTy Arguments) {
    for (auto [Item, Argument] : llvm::zip_equal(Items, Arguments)) {
      RC_ASSERT((toAddress(Argument) - Base) % MemoryPoolTy::Alignment == 0U);
      size_t At = Item.Begin - Base;
      RC_ASSERT(std::memcmp(advance(Argument, At), &Device[At], Item.Size) ==
                0);
    }
    for (auto [Item, Argument] : llvm::zip_equal(Items, Arguments)) {
      for (size_t At :
           llvm::seq(Item.Begin - Base, Item.Begin - Base + Item.Size)) {
        *static_cast<uint8_t *>(advance(Argument, At)) = ~Device[At];
        if (Item.Type & ItemFrom)
          Model[At] = ~Device[At];
      }
    }
  };
  RC_ASSERT(messageOf(call(Items, Region)) == "");
  RC_ASSERT(Device == Model);
}

RC_GTEST_PROP(ClientCopyTest, LaneAndHelperCopyExactlyTheRange, ()) {
  alignas(CellSize) std::array<uint8_t, 9 * KiB> From, To = {};
  std::iota(From.begin(), From.end(), 1);
  size_t At = pick(0, 31);
  size_t Size = pickSize(13);
  auto Model = To;
  std::memcpy(&Model[At], &From[At + CellSize], Size);
  CopyTy Copy = {toAddress(&To[At]), toAddress(&From[At + CellSize]), Size,
                 /*BulkJob=*/pick(0, 1)};
  auto Control = std::make_unique<ControlTy>();
  client::CopierTy Copier = {};
  Copier.Control = Control.get();
  Copier.Next = &Copy;
  Copier.NumLeft = 1;
  if (Copy.BulkJob) {
    client::beginCopy(Copier);
    for (size_t Turns = pick(0, 2); Turns; --Turns)
      client::helpWithJob({}, Control->BulkJobs[0]);
    while (client::claimRange(Copier))
      client::copyRange(Copier);
  } else {
    client::makeCopies(Copier);
  }
  RC_ASSERT_FALSE(std::memcmp(To.data(), Model.data(), To.size()));
}

} // namespace
