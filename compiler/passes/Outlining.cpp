//===- Outlining.cpp - Build a call's items outside its caller ------------===//
//
// Items hold generic addresses, which ptxas computes ahead of the caller's loop
// and keeps in registers throughout it. To save those registers, the caller
// only stores the non-constant operands into one stack object, the frame, and
// passes the frame's local address, which is an offset from the stack pointer.
// An outlined function for each call builds the items from the frame.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/CallOperands.h"
#include "compiler/passes/Passes.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using namespace backhaul::plugin;

namespace {

constexpr unsigned LocalAddressSpace = 5;

/// Returns the temporary from StandIns.cpp that \p Operand points into, or
/// null. Sets \p Offset to the position within it.
AllocaInst *findStandIn(Value *Operand, const DataLayout &Layout,
                        int64_t &Offset) {
  if (!Operand->getType()->isPointerTy())
    return nullptr;
  auto *Variable = dyn_cast<AllocaInst>(
      GetPointerBaseWithConstantOffset(Operand, Offset, Layout));
  return Variable && Variable->hasMetadata(StandInTag) ? Variable : nullptr;
}

/// The layout of a call's frame: the offset of each temporary from
/// StandIns.cpp, and of each other operand that is not a constant.
struct Frame {
  explicit Frame(CallBase &Marker) {
    const DataLayout &Layout = Marker.getModule()->getDataLayout();
    for (Value *Operand : Marker.args()) {
      int64_t Offset = 0;
      if (AllocaInst *StandIn = findStandIn(Operand, Layout, Offset))
        place(StandIns, StandIn, *StandIn->getAllocationSize(Layout),
              StandIn->getAlign());
      else if (!isa<Constant>(Operand))
        place(Values, Operand, Layout.getTypeAllocSize(Operand->getType()),
              Layout.getABITypeAlign(Operand->getType()));
    }
  }

  template <typename MapTy, typename KeyTy>
  void place(MapTy &Map, KeyTy Key, uint64_t Length, Align Wanted) {
    if (!Map.try_emplace(Key, alignTo(Size, Wanted)).second)
      return;
    Size = Map[Key] + Length;
    Alignment = std::max(Alignment, Wanted);
  }

  MapVector<AllocaInst *, uint64_t> StandIns;
  MapVector<Value *, uint64_t> Values;
  uint64_t Size = 0;
  Align Alignment;
};

/// Defines `void (i32 FrameAddress)`, which holds a copy of \p Marker with
/// operands taken from the frame.
Function *defineOutlinedCall(CallBase &Marker, const Frame &Places) {
  Module &M = *Marker.getModule();
  IRBuilder<> B(M.getContext());
  Function *F =
      Function::Create(FunctionType::get(B.getVoidTy(), B.getInt32Ty(), false),
                       GlobalValue::InternalLinkage, "__backhaul_region", M);
  F->addFnAttr(Attribute::NoInline);
  F->addFnAttr(Attribute::NoUnwind);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));
  createRegisterLimit(B);

  Value *Begin = B.CreateAddrSpaceCast(
      B.CreateIntToPtr(F->getArg(0), B.getPtrTy(LocalAddressSpace)),
      B.getPtrTy());
  auto At = [&](int64_t Offset) {
    return B.CreatePtrAdd(Begin, B.getInt64(Offset));
  };
  SmallVector<Value *> Operands(Marker.args());
  for (Value *&Operand : Operands) {
    int64_t Offset = 0;
    if (AllocaInst *StandIn = findStandIn(Operand, M.getDataLayout(), Offset))
      Operand = At(Places.StandIns.lookup(StandIn) + Offset);
    else if (Places.Values.count(Operand))
      Operand =
          B.CreateLoad(Operand->getType(), At(Places.Values.lookup(Operand)));
  }
  B.CreateCall(Marker.getFunctionType(), Marker.getCalledOperand(), Operands);
  B.CreateRetVoid();
  return F;
}

void outlineCall(CallBase &Marker) {
  Frame Places(Marker);
  Function *Outlined = defineOutlinedCall(Marker, Places);

  IRBuilder<> B(&Marker.getFunction()->getEntryBlock().front());
  AllocaInst *Memory =
      B.CreateAlloca(ArrayType::get(B.getInt8Ty(), Places.Size));
  Memory->setAlignment(Places.Alignment);
  B.SetInsertPoint(&Marker);
  Instruction *Start = B.CreateLifetimeStart(Memory);
  for (auto [Operand, Offset] : Places.Values)
    B.CreateStore(Operand, B.CreatePtrAdd(Memory, B.getInt64(Offset)));
  Value *Local = B.CreateAddrSpaceCast(Memory, B.getPtrTy(LocalAddressSpace));
  B.CreateCall(Outlined, B.CreatePtrToInt(Local, B.getInt32Ty()))
      ->addFnAttr(Attribute::Cold);
  Instruction *End = B.CreateLifetimeEnd(Memory);

  for (auto [StandIn, Offset] : Places.StandIns) {
    for (User *U : make_early_inc_range(StandIn->users()))
      if (auto *Bound = cast<Instruction>(U); Bound->isLifetimeStartOrEnd()) {
        if (Bound->comesBefore(Start))
          Start->moveAfter(Bound);
        else if (End->comesBefore(Bound))
          End->moveAfter(Bound);
        Bound->eraseFromParent();
      }
    B.SetInsertPoint(StandIn);
    StandIn->replaceAllUsesWith(B.CreatePtrAdd(Memory, B.getInt64(Offset)));
    StandIn->eraseFromParent();
  }
  Marker.eraseFromParent();
}

} // namespace

bool backhaul::plugin::outlineDeviceCalls(Module &M) {
  if (!Triple(M.getTargetTriple()).isNVPTX())
    return false;
  SmallVector<CallBase *> Markers = callsOf(M, CallMarker);
  for (CallBase *Marker : Markers)
    if (numItemsOf(*Marker) && !Marker->getFunction()->hasOptNone())
      outlineCall(*Marker);
  return !Markers.empty();
}
