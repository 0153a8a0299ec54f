//===- StandIns.cpp - Keep mapped local variables in registers ------------===//
//
// A variable whose address goes into an item would have to live in memory, even
// in a loop around a reverse call that is never made. So the call gets a
// temporary copy of the variable, called a stand-in:
//
//   call(&sum);   becomes   tmp = sum; call(&tmp); sum = tmp;
//
// The host works on its own copy and never learns the device address, so it
// cannot tell the difference.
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

/// The operands of one call that point into one local variable.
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

/// Finds the variable that holds the payload of a call from <backhaul.h>. Those
/// functions take the payload and its size as their last two arguments.
VariableMap findPayloadVariable(CallBase &Call, bool IsWritten) {
  VariableMap Variables;
  if (unsigned Count = Call.arg_size(); Count >= 2)
    noteOperand(Variables, Call, Count - 2,
                isConstantAboveZero(Call.getArgOperand(Count - 1)), IsWritten);
  return Variables;
}

/// Copies a scalar with a load and a store instead of a memcpy. LLVM can hoist
/// those out of a loop even if the variable's address escapes later, as that of
/// a reduction variable does.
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
  // Data that is aligned to the channel's cells is transferred fastest.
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
  // The copy back must follow the call in its block, which is impossible for an
  // invoke.
  if (Variables.empty() || Call.getFunction()->hasOptNone() ||
      !isa<CallInst>(Call))
    return false;
  const DataLayout &Layout = Call.getModule()->getDataLayout();
  DominatorTree Dominators(*Call.getFunction());
  bool HasChanged = false;
  for (const auto &[Variable, Uses] : Variables) {
    // If the variable is a stand-in from an earlier run of this step, LLVM may
    // have duplicated its call since, so the tag no longer holds.
    Variable->setMetadata(StandInTag, nullptr);
    if (!Uses.IsUnderstood || !Variable->isStaticAlloca())
      continue;
    uint64_t Size = *Variable->getAllocationSize(Layout);
    // If the address has escaped, another item may also point to the variable.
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
