//===- FlangReductions.cpp - Where flang's reductions differ --------------===//
//
// Flang emits clang's calls for a reduction, with two differences. Its list may
// hold the descriptor of an array in place of the array. And it may put the
// reduction of a `teams` construct right behind each distribute loop, wherever
// those loops are.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/fortran/Translation.h"
#include "compiler/passes/kernels/Survey.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace backhaul::plugin::fortran {

static bool holdsAddress(Type *T) {
  return T->isPointerTy() || any_of(T->subtypes(), holdsAddress);
}

static Value *getSlot(IRBuilder<> &B, Value *List, unsigned Index) {
  return B.CreateConstGEP1_32(B.getPtrTy(), List, Index);
}

static Value *createList(IRBuilder<> &B, ArrayRef<Value *> Items) {
  Value *List = createVariable(B, ArrayType::get(B.getPtrTy(), Items.size()));
  for (auto [Index, Item] : enumerate(Items))
    B.CreateStore(Item, getSlot(B, List, Index));
  return List;
}

/// Makes the combiner of \p Reduction take lists that have each array in front
/// of its descriptor, which may still point to another copy.
static void wrapCombiner(const ReductionTy &Reduction, ArrayRef<Type *> Types) {
  Function &Combiner = Reduction.getCombiner();
  Function &Wrapper = createFunction(Combiner, "_arrays", 2);
  Wrapper.addFnAttr(Attribute::AlwaysInline);
  Combiner.replaceAllUsesWith(&Wrapper);
  IRBuilder<> B(&Wrapper.front().back());
  SmallVector<Value *> Lists;
  for (Argument &List : Wrapper.args()) {
    SmallVector<Value *> Items;
    for (auto [Index, Item] : enumerate(Types)) {
      Value *Address = B.CreateLoad(B.getPtrTy(), getSlot(B, &List, Index));
      if (isDescriptor(Item))
        B.CreateStore(Items.pop_back_val(), Address);
      Items.push_back(Address);
    }
    Lists.push_back(createList(B, Items));
  }
  B.CreateCall(&Combiner, Lists);
}

/// ReductionTy finds two types for an item with a descriptor: that of the data,
/// whose size flang knows, and then that of the descriptor. This gives the list
/// an entry for each of them.
static void listArrays(const ReductionTy &Reduction) {
  SmallVector<Type *> Types = Reduction.getItemTypes();
  size_t NumArrays = count_if(Types, isDescriptor);
  auto *List = dyn_cast<AllocaInst>(Reduction.getList());
  if (!List || getSize(*List) != (Types.size() - NumArrays) * sizeof(void *) ||
      any_of(Types, [](Type *Item) {
        return !isDescriptor(Item) && holdsAddress(Item);
      }))
    refuse(*Reduction.Call, "a reduction of a variable with components that "
                            "are pointers or allocatable");
  if (!NumArrays)
    return;
  IRBuilder<> B(Reduction.Call);
  SmallVector<Value *> Items;
  unsigned Slot = 0;
  for (Type *Item : Types) {
    if (!isDescriptor(Item)) {
      Items.push_back(B.CreateLoad(B.getPtrTy(), getSlot(B, List, Slot++)));
      continue;
    }
    // The runtime overwrites the items with another thread's, so it gets a copy
    // of the descriptor.
    Value *Descriptor = B.CreateLoad(Item, Items.back());
    Items.back() = B.CreateExtractValue(Descriptor, 0);
    Items.push_back(createVariable(B, Item));
    B.CreateStore(Descriptor, Items.back());
  }
  Reduction.Call->replaceUsesOfWith(List, createList(B, Items));
  wrapCombiner(Reduction, Types);
}

/// The launch's buffer serves one reduction. So in a kernel that may run
/// several, the teams take turns at adding their results to the original.
static void reduceInTurns(const ReductionTy &Reduction) {
  CallBase &Call = *Reduction.Call;
  IRBuilder<> B(&Call);
  BranchInst &Branch = Reduction.getBranch();
  SmallVector<BasicBlock *> Ends(predecessors(Branch.getSuccessor(1)));
  erase(Ends, Branch.getParent());
  if (isKernel(*Call.getFunction())) {
    eraseReduction(Reduction, callAsClang(B, B.getInt32Ty(), "__kmpc_master"));
  } else {
    auto Get = [&](unsigned Index) { return Call.getArgOperand(Index); };
    eraseReduction(Reduction,
                   callRuntime(B, B.getInt32Ty(),
                               "__kmpc_nvptx_parallel_reduce_nowait_v2",
                               {Get(0), /*Size=*/Get(3), /*List=*/Get(4),
                                /*Shuffle=*/Get(5), /*Copy=*/Get(6)}));
  }
  Value *Lock = new GlobalVariable(
      *Branch.getModule(), B.getInt64Ty(), /*isConstant=*/false,
      GlobalValue::InternalLinkage, B.getInt64(0), "reduction_lock");
  B.SetInsertPoint(Branch.getSuccessor(0)->getFirstInsertionPt());
  callAsClang(B, B.getVoidTy(), "__kmpc_critical", Lock);
  B.SetInsertPoint(SplitBlockPredecessors(Branch.getSuccessor(1), Ends, "")
                       ->getTerminator());
  callAsClang(B, B.getVoidTy(), "__kmpc_end_critical", Lock);
}

static bool isInLoop(Instruction &I) {
  return LoopsTy(*I.getFunction()).Loops.getLoopFor(I.getParent());
}

/// Returns the instruction of a kernel that leads to \p Reduction.
static Instruction &findInKernel(const ReductionTy &Reduction) {
  std::optional<ParallelTy> Region =
      ParallelTy::findStartOf(*Reduction.Call->getFunction());
  Instruction &Place = Region ? *Region->Call : *Reduction.Call;
  if (!isKernel(*Place.getFunction()))
    refuse(Place, "a reduction across teams outside a kernel");
  return Place;
}

static void placeTeamsReduction(const ReductionTy &Reduction, bool IsOnly) {
  Function &F = *Reduction.Call->getFunction();
  // These reductions write only to private variables and to the original, which
  // only such reductions use. So nothing needs the barriers behind them.
  for (const ReductionTy &Any : ReductionTy::findAll(F))
    for (Instruction &I :
         make_early_inc_range(*Any.getBranch().getSuccessor(1)))
      if (getCalleeName(&I) == "__kmpc_barrier")
        I.eraseFromParent();

  Instruction &InKernel = findInKernel(Reduction);
  Function &Kernel = *InKernel.getFunction();
  if (!IsOnly || isInLoop(InKernel) || isInLoop(*Reduction.Call)) {
    reduceInTurns(Reduction);
  } else if (std::optional<ParallelTy> Region = ParallelTy::match(&InKernel)) {
    // The threads of a forked region do not know the launch's environment.
    Value *Launch =
        findCalls(Kernel, "__kmpc_target_init").front()->getArgOperand(1);
    Reduction.Call->setArgOperand(ReductionTy::LaunchOperand,
                                  &addCapture(*Region, *Launch));
  }
}

void translateReductions(Module &M) {
  SmallVector<ReductionTy, 4> Reductions;
  for (Function &F : M)
    append_range(Reductions, ReductionTy::findAll(F));
  for (const ReductionTy &Reduction : Reductions) {
    listArrays(Reduction);
    // Flang gives the combiner no hint, and as a call it would keep all items
    // in memory.
    for (Function *Combiner : findReachable(Reduction.getCombiner()))
      if (Combiner->getName().contains("$reduction_func"))
        Combiner->addFnAttr(Attribute::AlwaysInline);
  }
  erase_if(Reductions, std::not_fn(&ReductionTy::IsAcrossTeams));
  DenseMap<Function *, unsigned> Counts;
  for (const ReductionTy &Reduction : Reductions)
    ++Counts[findInKernel(Reduction).getFunction()];
  for (const ReductionTy &Reduction : Reductions)
    placeTeamsReduction(Reduction,
                        Counts[findInKernel(Reduction).getFunction()] == 1);
  for (CallBase *Call : callsOf(M, "__kmpc_reduction_get_fixed_buffer"))
    replaceCall(*Call, Constant::getNullValue(Call->getType()));
}

} // namespace backhaul::plugin::fortran
