//===- DevicePass.cpp - Lower the device's half of regions ----------------===//
//
// A reverse region stays one opaque CallMarker during the first optimisations.
// The marker's pointer operands are declared as not captured, so the variables
// that it passes stay on the stack. Only afterwards are the addresses stored
// into an array of items.
//
//===----------------------------------------------------------------------===//

#include "compiler/Versions.h"
#include "compiler/passes/CallOperands.h"
#include "compiler/passes/Passes.h"
#include "reverse-offload/protocol/Region.h"

#include "llvm/IR/Assumptions.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace backhaul::plugin;
using namespace backhaul::reverse;

namespace {

/// Stores the operands of \p Marker in a new array of ItemTy on the stack. They
/// are already in the order of ItemTy's members.
Value *storeItems(IRBuilder<> &B, CallBase &Marker) {
  IRBuilder<> AtEntry(&Marker.getFunction()->getEntryBlock().front());
  AllocaInst *Items = AtEntry.CreateAlloca(
      ArrayType::get(B.getInt64Ty(), Marker.arg_size() - 1));
  Items->setAlignment(Align(alignof(ItemTy)));
  B.CreateLifetimeStart(Items);
  for (auto [Index, Operand] : enumerate(drop_begin(Marker.args()))) {
    // Freeze the operand, since a variable that the body only assigns to may be
    // uninitialised.
    Value *Word =
        B.CreateFreeze(B.CreateBitOrPointerCast(Operand, B.getInt64Ty()));
    B.CreateAlignedStore(
        Word, B.CreateConstInBoundsGEP1_64(B.getInt64Ty(), Items, Index),
        commonAlignment(Items->getAlign(), Index * sizeof(uint64_t)));
  }
  return Items;
}

void lowerCall(CallBase &Marker) {
  IRBuilder<> B(&Marker);
  unsigned NumItems = numItemsOf(Marker);
  Value *Id = Marker.getArgOperand(0);
  Value *Items =
      NumItems ? storeItems(B, Marker) : ConstantPointerNull::get(B.getPtrTy());
  callClient(B, {Id, Items, B.getInt64(NumItems)});
  if (NumItems)
    B.CreateLifetimeEnd(Items);
  Marker.eraseFromParent();
}

} // namespace

bool backhaul::plugin::describeDeviceCalls(Module &M) {
  SmallVector<CallBase *> Calls = callsOf(M, CallMarker);
  if (Calls.empty())
    return false;
  for (CallBase *Call : Calls) {
    addAssumptions(*Call, {"omp_no_openmp"});
    Call->setDoesNotThrow();
    // A reverse call takes microseconds, so optimise for the path that skips
    // it.
    Call->addFnAttr(Attribute::Cold);
    // Merging two calls would turn their constant operands, which the lowering
    // reads, into variables.
    Call->setCannotMerge();
    for (unsigned I = 1; I < Call->arg_size(); ++I) {
      Call->removeParamAttr(I, Attribute::NoUndef);
      if (Call->getArgOperand(I)->getType()->isPointerTy())
        Call->addParamAttr(I, noCapture(M.getContext()));
    }
  }
  // The call need not be convergent, as any set of lanes may make it together.
  // LLVM barely optimises a loop that contains a convergent call.
  M.getFunction(CallMarker)->setNotConvergent();
  for (CallBase *Call : Calls)
    Call->setNotConvergent();
  return true;
}

/// Removes `nocapture` from the base of each item of size zero. The host gets a
/// copy of mapped data and never learns its device address. But a pointer to
/// unmapped memory reaches the host unchanged, and the host may keep it.
bool backhaul::plugin::exposeDevicePointers(Module &M) {
  SmallVector<CallBase *> Calls = callsOf(M, CallMarker);
  for (CallBase *Call : Calls)
    for (unsigned I = 0; I < numItemsOf(*Call); ++I) {
      auto *Size =
          dyn_cast<Constant>(Call->getArgOperand(indexOf(I, SizeOperand)));
      if (Size && Size->isNullValue())
        Call->removeParamAttr(indexOf(I, BaseOperand),
                              noCapture(M.getContext()).getKindAsEnum());
    }
  return !Calls.empty();
}

bool backhaul::plugin::lowerDeviceCalls(Module &M) {
  SmallVector<CallBase *> Markers = callsOf(M, CallMarker);
  for (CallBase *Marker : Markers)
    lowerCall(*Marker);
  return !Markers.empty();
}
