//===- DeviceNumbersPass.cpp - Tell the runtime which device is meant -----===//
//
// The runtime takes the device number -1 to mean the current default device.
// That is wrong for omp_initial_device, which is also -1, and for the end of a
// `target data` region in which the default device has changed. This step
// passes an explicit number in both cases.
//
//===----------------------------------------------------------------------===//

#include "compiler/Markers.h"
#include "compiler/passes/mends/MendPasses.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace backhaul::plugin;

namespace {

constexpr char DataBegin[] = "__tgt_target_data_begin_mapper";
constexpr char DataEnd[] = "__tgt_target_data_end_mapper";
enum DataOperand { DataDevice = 1, DataBases = 3 };

/// The runtime's functions that take a device number, and its position.
constexpr std::pair<StringRef, unsigned> DeviceOperands[] = {
    {"__tgt_target_kernel", 1},
    {DataBegin, DataDevice},
    {DataEnd, DataDevice},
    {"__tgt_target_data_update_mapper", DataDevice},
    {"__tgt_target_data_begin_nowait_mapper", DataDevice},
    {"__tgt_target_data_end_nowait_mapper", DataDevice},
    {"__tgt_target_data_update_nowait_mapper", DataDevice},
    {"__tgt_interop_init", 4},
    {"__tgt_interop_use", 3},
    {"__tgt_interop_destroy", 3},
};

Value *callRoutine(IRBuilder<> &B, StringRef Name, Type *Result) {
  Module &M = *B.GetInsertBlock()->getModule();
  CallInst *Call = B.CreateCall(M.getOrInsertFunction(Name, B.getInt32Ty()));
  Call->setDoesNotThrow();
  return B.CreateSExt(Call, Result);
}

Value *readDefaultDevice(IRBuilder<> &B) {
  return callRoutine(B, "omp_get_default_device", B.getInt64Ty());
}

/// Returns \p Number, or the host's device number if \p Number is
/// omp_initial_device at run time. Querying the host's number is slow, so it is
/// done only in that case.
Value *withHostNumber(Value *Number, Instruction &Before) {
  IRBuilder<> B(&Before);
  BasicBlock *Head = Before.getParent();
  Instruction *IfInitial = SplitBlockAndInsertIfThen(
      B.CreateICmpEQ(Number, Constant::getAllOnesValue(Number->getType())),
      Before.getIterator(), /*Unreachable=*/false);
  B.SetInsertPoint(IfInitial);
  Value *Host = callRoutine(B, "omp_get_initial_device", Number->getType());
  B.SetInsertPoint(&Before);
  PHINode *Result = B.CreatePHI(Number->getType(), 2);
  Result->addIncoming(Number, Head);
  Result->addIncoming(Host, IfInitial->getParent());
  return Result;
}

/// Replaces -1 in each device number that is not a constant. Thanks to
/// writeDisguised, a constant -1 always means that there is no `device` clause.
void mendInitialDevice(Module &M) {
  for (auto [Name, Position] : DeviceOperands)
    for (CallBase *Call : callsOf(M, Name))
      if (Value *Number = Call->getArgOperand(Position); !isa<Constant>(Number))
        Call->setArgOperand(Position, withHostNumber(Number, *Call));
}

/// Makes \p End use the device that was the default at \p Begin. If the default
/// has not changed, \p End still passes -1, because the runtime's messages
/// about a missing device depend on that.
void endOnSameDevice(CallBase &Begin, CallBase &End) {
  IRBuilder<> B(&Begin);
  Value *Saved = allocateInFrame(*Begin.getFunction(), B.getInt64Ty());
  B.CreateStore(readDefaultDevice(B), Saved);
  B.SetInsertPoint(&End);
  Value *Before = B.CreateLoad(B.getInt64Ty(), Saved);
  Value *IsSame = B.CreateICmpEQ(Before, readDefaultDevice(B));
  Value *Explicit = withHostNumber(Before, End);
  B.SetInsertPoint(&End);
  End.setArgOperand(
      DataDevice,
      B.CreateSelect(IsSame, End.getArgOperand(DataDevice), Explicit));
}

/// Finds the begin and end calls of each `target data` without a `device`
/// clause. Unlike those of `enter data` and `exit data`, they share an array of
/// base pointers.
void mendDataRegions(Module &M) {
  auto ArrayOf = [](CallBase *Call) -> const Value * {
    auto *Number = dyn_cast<ConstantInt>(Call->getArgOperand(DataDevice));
    if (!Number || Number->getSExtValue() != DefaultDeviceNumber)
      return nullptr;
    return dyn_cast<AllocaInst>(
        getUnderlyingObject(Call->getArgOperand(DataBases)));
  };
  DenseMap<const Value *, CallBase *> Begins;
  for (CallBase *Begin : callsOf(M, DataBegin))
    if (const Value *Array = ArrayOf(Begin))
      Begins[Array] = Begin;
  for (CallBase *End : callsOf(M, DataEnd))
    if (CallBase *Begin = Begins.lookup(ArrayOf(End)))
      endOnSameDevice(*Begin, *End);
}

} // namespace

/// Flang runs the pipeline twice. The second time, a -1 that is not a constant
/// may well mean the default device, so metadata records that the step has run.
bool backhaul::plugin::mendDeviceNumbers(Module &M) {
  constexpr char Mark[] = "backhaul.device_numbers";
  if (M.getNamedMetadata(Mark) ||
      none_of(DeviceOperands,
              [&](const auto &Entry) { return M.getFunction(Entry.first); }))
    return false;
  M.getOrInsertNamedMetadata(Mark);
  mendInitialDevice(M);
  mendDataRegions(M);
  return true;
}
