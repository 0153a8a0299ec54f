//===- RequestFuzzer.cpp - Any bytes as a reverse-offload request ---------===//
//
// The input is one lane's column, and also what every read of the device gives.
// Its first byte, which is part of the target's id, chooses the number of
// lanes.
//
//===----------------------------------------------------------------------===//

#include "reverse-offload/server/CallData.h"
#include "test/unit/TestHost.h"
#include "test/unit/TestPool.h"

#include <cstring>

using namespace backhaul;
using namespace backhaul::reverse;

namespace {

constexpr size_t MaxCopySize = 64 * KiB;

/// Touches every host byte that it is given, for the sanitizer to check.
struct InputCallerTy final : CallerTy {
  explicit InputCallerTy(ArrayRef<uint8_t> Input) : Input(Input) {}

  Error read(void *Host, uintptr_t Device, size_t Size) override {
    if (!Size)
      return Error::success();
    std::memset(Host, 0, Size);
    llvm::copy(Input.drop_front(Device % Input.size()).take_front(Size),
               static_cast<uint8_t *>(Host));
    return Error::success();
  }
  Error write(uintptr_t, const void *Host, size_t Size) override {
    Written.assign(static_cast<const char *>(Host), Size);
    return Error::success();
  }
  Error flush() override { return Error::success(); }

  ArrayRef<uint8_t> Input;
  std::string Written;
};

Error serve(ColumnTy Column, CallerTy &Caller) {
  std::vector<char> Originals[] = {std::vector<char>(100),
                                   std::vector<char>(1000)};
  TestHostTy Host;
  Host.Mappings = {
      {0x1000, toAddress(Originals[0].data()), Originals[0].size()},
      {0x2000, toAddress(Originals[1].data()), Originals[1].size()}};
  Host.Attached = {0x2008, 0x2010};
  // Unpooled, so that each block ends where the request does.
  TestPoolTy Scratch(MaxCopySize, {0, 0});
  CallTy Call;
  CallDataTy Data(Host, Scratch.Pool);

  if (Error Err = Call.decode(Column, Caller))
    return Err;
  if (Error Err = Data.enter(Call, Caller, {"item"}))
    return Err;
  if (Error Err = Data.leave(Call, Caller))
    return Err;
  if (Call.finishReply() > Column.getNumRows())
    llvm::report_fatal_error("the reply is longer than its slot");
  return Error::success();
}

/// Such a list is valid, but is slow to go through.
bool hasHugeList(ColumnTy Column) {
  return CallTy::readHeader(Column).NumItems == ItemsElsewhere &&
         Column[1].High > MaxCopySize / sizeof(ItemTy) &&
         Column[1].High <= CallTy::MaxItems;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  if (!Size)
    return -1;
  auto Cells = std::make_unique<CellTy[]>(CellsPerSlot);
  size_t NumLanes = Data[0] % MaxLanes + 1;
  ColumnTy Column = {&Cells[NumLanes - 1], NumLanes};
  for (size_t Row = 0; Row < std::min(Size / CellSize, Column.getNumRows());
       ++Row)
    std::memcpy(&Column[Row], Data + Row * CellSize, CellSize);
  if (hasHugeList(Column))
    return -1;
  InputCallerTy Caller({Data, Size});
  llvm::consumeError(serve(Column, Caller));
  return 0;
}
