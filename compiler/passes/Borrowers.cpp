//===- Borrowers.cpp - Find the kernels that need scratch memory ----------===//
//
// Scratch memory, which Channel.h describes, is shared memory that speeds up
// the large copies of reverse calls. It comes out of the multiprocessor's
// cache, so a kernel requests it only if the kernel visibly reaches a call that
// may make such a copy. The request is a global named after the kernel.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/CallOperands.h"
#include "compiler/passes/Passes.h"
#include "reverse-offload/protocol/Channel.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace backhaul::plugin;
using namespace backhaul::reverse;

namespace {

bool mayBeBulkSize(const Value *Size) {
  auto *Known = dyn_cast<ConstantInt>(Size);
  return !Known || Known->getZExtValue() >= MinBulkSize;
}

bool mayMoveBulk(const Value *Size, const Value *Type) {
  return mayBeBulkSize(Size) && mayHaveFlag(Type, ItemTo | ItemFrom);
}

SetVector<Function *> findBulkMovers(Module &M) {
  SetVector<Function *> Movers;
  for (CallBase *Marker : callsOf(M, CallMarker))
    for (unsigned Item = 0; Item < numItemsOf(*Marker); ++Item)
      if (mayMoveBulk(operandOf(*Marker, Item, SizeOperand),
                      operandOf(*Marker, Item, TypeOperand)))
        Movers.insert(Marker->getFunction());
  // A push has the list and then the operands of one item, so its indices are
  // those of a CallMarker's first item.
  for (CallBase *Push : callsOf(M, "__backhaul_reverse_push"))
    if (mayMoveBulk(Push->getArgOperand(indexOf(0, SizeOperand)),
                    Push->getArgOperand(indexOf(0, TypeOperand))))
      Movers.insert(Push->getFunction());
  for (StringRef Name : {"backhaul_call", "backhaul_post"})
    for (CallBase *Call : callsOf(M, Name))
      if (!Call->arg_empty() &&
          mayBeBulkSize(Call->getArgOperand(Call->arg_size() - 1)))
        Movers.insert(Call->getFunction());
  return Movers;
}

} // namespace

bool backhaul::plugin::hasBulkCopyPTX(const Module &M) {
  return any_of(M, [](const Function &F) {
    StringRef Features = F.getFnAttribute("target-features").getValueAsString();
    return any_of(split(Features, ','), [](StringRef Feature) {
      unsigned Version = 0;
      return Feature.consume_front("+ptx") &&
             !Feature.getAsInteger(10, Version) && Version >= 80;
    });
  });
}

bool backhaul::plugin::markBorrowers(Module &M) {
  if (!hasBulkCopyPTX(M))
    return false;
  // Find all transitive callers. Any use of a function counts as a call, since
  // parallel regions are passed to the device runtime by address.
  SetVector<Function *> Reaching = findBulkMovers(M);
  for (size_t Index = 0; Index < Reaching.size(); ++Index)
    for (User *Mention : Reaching[Index]->users())
      if (auto *I = dyn_cast<Instruction>(Mention))
        Reaching.insert(I->getFunction());

  bool HasChanged = false;
  for (Function *F : Reaching) {
    if (!F->hasFnAttribute("kernel"))
      continue;
    createHostConstant(M, F->getName() + BorrowerSuffix,
                       ConstantInt::get(Type::getInt8Ty(M.getContext()), 1));
    HasChanged = true;
  }
  return HasChanged;
}
