//===- TaskCopiesPass.cpp - Give a kernel its task's copies ---------------===//
//
// The IR half of the mend that frontend/mends/TaskCopies.cpp describes. A
// target task has its own copy of the arrays of base and begin pointers, so the
// addresses of its firstprivate copies are stored there, just before the
// launch.
//
//===----------------------------------------------------------------------===//

#include "compiler/MendMarkers.h"
#include "compiler/passes/mends/MendPasses.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace backhaul::plugin;

namespace {

/// The offsets of the arrays in the last operand of __tgt_target_kernel.
enum KernelArray { KernelBases = 8, KernelBegins = 16, KernelTypes = 32 };

/// Finds \p Array among the stores with which clang fills in the kernel
/// arguments just before \p Launch.
Value *findKernelArray(CallBase &Launch, KernelArray Array) {
  Value *Arguments = Launch.getArgOperand(Launch.arg_size() - 1);
  const DataLayout &Layout = Launch.getModule()->getDataLayout();
  for (Instruction *I = Launch.getPrevNode(); I; I = I->getPrevNode())
    if (auto *Store = dyn_cast<StoreInst>(I);
        Store && Store->getPointerOperand()->getPointerOffsetFrom(
                     Arguments, Layout) == Array)
      return Store->getValueOperand();
  report_fatal_error("Backhaul's plugin cannot find the items of a kernel");
}

/// A task begins with an indirect call, `Locate(Privates, &Address...)`, which
/// yields the address of each firstprivate copy.
Value *findTaskCopy(IRBuilder<> &B, uint64_t Position) {
  for (Instruction &I : instructions(B.GetInsertBlock()->getParent()))
    if (auto *Locate = dyn_cast<CallBase>(&I);
        Locate && Locate->isIndirectCall())
      return B.CreateLoad(B.getPtrTy(), Locate->getArgOperand(1 + Position));
  report_fatal_error("Backhaul's plugin cannot find the copies of a task");
}

/// \p Operands are the pairs of CopiesMarker.
void useTaskCopies(CallBase &Launch, ArrayRef<Value *> Operands) {
  Value *Bases = findKernelArray(Launch, KernelBases);
  Value *Begins = findKernelArray(Launch, KernelBegins);
  SmallVector<uint64_t> Types =
      readMapTypes(findKernelArray(Launch, KernelTypes));
  SmallVector<size_t> ItemOfArgument;
  for (auto [Item, Type] : enumerate(Types))
    if (hasFlag(Type, MapFlags::OMP_MAP_TARGET_PARAM))
      ItemOfArgument.push_back(Item);

  IRBuilder<> B(&Launch);
  for (; !Operands.empty(); Operands = Operands.drop_front(2)) {
    size_t Item = ItemOfArgument[numberIn(Operands[0])];
    // On a combined construct, the variable may be mapped as well.
    if (!hasFlag(Types[Item], MapFlags::OMP_MAP_PRIVATE))
      continue;
    Value *Copy = findTaskCopy(B, numberIn(Operands[1]));
    Value *Original = B.CreateLoad(B.getPtrTy(), elementOf(B, Begins, Item));
    B.CreateStore(Copy, elementOf(B, Bases, Item));
    B.CreateStore(Copy, elementOf(B, Begins, Item));
    // The members of a firstprivate item are the references in a closure. Each
    // one's base is the address of the reference, which must move to the copy
    // too.
    for (auto [Member, Type] : enumerate(Types)) {
      if (Type >> MemberOfShift != Item + 1)
        continue;
      Value *Base = elementOf(B, Bases, Member);
      Value *Offset = B.CreatePtrDiff(
          B.getInt8Ty(), B.CreateLoad(B.getPtrTy(), Base), Original);
      B.CreateStore(B.CreatePtrAdd(Copy, Offset), Base);
    }
  }
}

} // namespace

bool backhaul::plugin::passTaskCopies(Module &M) {
  return forEachHookedCall(M, CopiesMarker, useTaskCopies);
}
