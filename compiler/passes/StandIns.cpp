//===- StandIns.cpp - Keep mapped local variables in registers ------------===//
//
// A variable whose address goes into an item would have to live in memory, also
// in the loop around a call that is never taken. So the call gets a stand-in,
// which is filled just before it and read back just after.
//
// The host works on a copy and never learns the address, so it cannot tell.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/CallOperands.h"
#include "compiler/passes/Passes.h"
#include "reverse-offload/protocol/Channel.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace backhaul::plugin;
using namespace backhaul::reverse;

namespace {

/// A larger variable would not stay in registers anyway.
constexpr uint64_t MaxStandInSize = 256;

/// The operands of one call that lead into one local variable.
struct VariableUses {
  /// Each operand's index, and its offset in the variable.
  SmallVector<std::pair<unsigned, int64_t>, 2> Operands;
  bool IsWritten = false;
  /// Whether all the operands have a constant offset, and belong to items that
  /// copy a part of the variable.
  bool IsUnderstood = true;
};

using VariableMap = MapVector<AllocaInst *, VariableUses>;

bool isConstantAboveZero(const Value *Size) {
  auto *Known = dyn_cast<ConstantInt>(Size);
  return Known && !Known->isZero();
}

void noteOperand(VariableMap &Variables, CallBase &Call, unsigned Index,
                 bool IsCopied, bool IsWritten) {
  Value *Address = Call.getArgOperand(Index);
  if (!Address->getType()->isPointerTy())
    return;
  int64_t Offset = 0;
  Value *Base = GetPointerBaseWithConstantOffset(
      Address, Offset, Call.getModule()->getDataLayout());
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Address, Objects, nullptr, /*MaxLookup=*/0);
  for (const Value *Object : Objects)
    if (auto *Variable = dyn_cast<AllocaInst>(const_cast<Value *>(Object))) {
      VariableUses &Uses = Variables[Variable];
      Uses.Operands.emplace_back(Index, Offset);
      Uses.IsWritten |= IsWritten;
      Uses.IsUnderstood &= IsCopied && Base == Variable;
    }
}

VariableMap findItemVariables(CallBase &Marker) {
  VariableMap Variables;
  for (unsigned Item = 0; Item < numItemsOf(Marker); ++Item) {
    Value *Type = operandOf(Marker, Item, TypeOperand);
    bool IsCopied = isConstantAboveZero(operandOf(Marker, Item, SizeOperand)) &&
                    !mayHaveFlag(Type, ItemLiteral);
    for (CallOperand Which : {BaseOperand, BeginOperand})
      noteOperand(Variables, Marker, indexOf(Item, Which), IsCopied,
                  mayHaveFlag(Type, ItemFrom));
  }
  return Variables;
}

/// The functions of <backhaul.h> take the payload and its size last.
VariableMap findPayloadVariable(CallBase &Call, bool IsWritten) {
  VariableMap Variables;
  if (unsigned Count = Call.arg_size(); Count >= 2)
    noteOperand(Variables, Call, Count - 2,
                isConstantAboveZero(Call.getArgOperand(Count - 1)), IsWritten);
  return Variables;
}

/// A scalar goes by a load and a store, which LLVM can lift out of a loop even
/// if the variable's address escapes later, as that of a reduction does.
void copyVariable(IRBuilder<> &B, AllocaInst &To, AllocaInst &From,
                  uint64_t Size) {
  Type *Held = From.getAllocatedType();
  const DataLayout &Layout = From.getModule()->getDataLayout();
  if (Held->isSingleValueType() && Layout.getTypeSizeInBits(Held) == 8 * Size)
    B.CreateAlignedStore(B.CreateAlignedLoad(Held, &From, From.getAlign()), &To,
                         To.getAlign());
  else
    B.CreateMemCpy(&To, To.getAlign(), &From, From.getAlign(), Size);
}

void createStandIn(CallBase &Call, AllocaInst &Variable, uint64_t Size,
                   const VariableUses &Uses) {
  auto *StandIn = cast<AllocaInst>(Variable.clone());
  StandIn->insertAfter(&Variable);
  StandIn->dropUnknownNonDebugMetadata();
  StandIn->setMetadata(StandInTag, MDNode::get(Call.getContext(), {}));
  // Whole cells travel fastest.
  StandIn->setAlignment(std::max(Variable.getAlign(), Align(CellSize)));

  IRBuilder<> B(&Call);
  B.CreateLifetimeStart(StandIn);
  copyVariable(B, *StandIn, Variable, Size);
  for (auto [Index, Offset] : Uses.Operands)
    Call.setArgOperand(Index, B.CreatePointerBitCastOrAddrSpaceCast(
                                  B.CreatePtrAdd(StandIn, B.getInt64(Offset)),
                                  Call.getArgOperand(Index)->getType()));
  B.SetInsertPoint(Call.getNextNode());
  if (Uses.IsWritten)
    copyVariable(B, Variable, *StandIn, Size);
  B.CreateLifetimeEnd(StandIn);
}

bool createStandIns(CallBase &Call, const VariableMap &Variables) {
  // The copy back goes behind the call, where an invoke has no room.
  if (Variables.empty() || Call.getFunction()->hasOptNone() ||
      !isa<CallInst>(Call))
    return false;
  const DataLayout &Layout = Call.getModule()->getDataLayout();
  DominatorTree Dominators(*Call.getFunction());
  bool HasChanged = false;
  for (const auto &[Variable, Uses] : Variables) {
    // An earlier stand-in may serve several copies of its call by now.
    Variable->setMetadata(StandInTag, nullptr);
    if (!Uses.IsUnderstood || !Variable->isStaticAlloca())
      continue;
    uint64_t Size = *Variable->getAllocationSize(Layout);
    // If the address is anywhere else, another item may lead to the variable.
    if (Size > MaxStandInSize || mayBeCapturedBy(*Variable, Call, Dominators))
      continue;
    createStandIn(Call, *Variable, Size, Uses);
    HasChanged = true;
  }
  return HasChanged;
}

} // namespace

bool backhaul::plugin::giveCallsStandIns(Module &M) {
  if (!M.getModuleFlag("openmp-device"))
    return false;
  bool HasChanged = false;
  for (CallBase *Marker : callsOf(M, CallMarker))
    HasChanged |= createStandIns(*Marker, findItemVariables(*Marker));
  for (auto [Name, IsWritten] :
       {std::pair("backhaul_call", true), {"backhaul_post", false}})
    for (CallBase *Call : callsOf(M, Name))
      HasChanged |=
          createStandIns(*Call, findPayloadVariable(*Call, IsWritten));
  return HasChanged;
}
