//===- ParallelRegions.cpp - Lower parallel regions -----------------------===//

#include "compiler/passes/runtime/ClangCalls.h"
#include "compiler/passes/runtime/RuntimePasses.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace backhaul::plugin {

static AllocaInst *createTask(IRBuilder<> &B) {
  AllocaInst *Task = createStorage(B, TaskStorageSize);
  addTag(*Task, PrivateTag);
  return Task;
}

/// Emits a call of a region's code for the threads in which \p Runs holds.
static void callOutlined(IRBuilder<> &B, Value *Runs, Function &Outlined,
                         Value *Captures) {
  // The runtime ignores the thread ids that clang's code passes along.
  AllocaInst *Id = createVariable(B, B.getInt32Ty());
  addTag(*Id, PrivateTag);
  createIf(B, Runs, [&] {
    B.CreateStore(B.getInt32(0), Id);
    SmallVector<Value *> Arguments(ParallelTy::FirstCapture, Id);
    for (auto [Index, Parameter] :
         enumerate(drop_begin(Outlined.args(), ParallelTy::FirstCapture)))
      Arguments.push_back(B.CreateBitOrPointerCast(
          B.CreateLoad(B.getPtrTy(),
                       B.CreateConstGEP1_32(B.getPtrTy(), Captures, Index)),
          Parameter.getType()));
    callRuntime(B, B.getVoidTy(), Outlined.getName(), Arguments);
  });
}

/// Emits a region that each of its threads reaches by itself.
static void createRegion(IRBuilder<> &B, const ParallelTy &Region) {
  Value *Task = createTask(B);
  Value *Flags = B.getInt32(getCallFlags(*Region.Call));
  callOutlined(B,
               callRuntime(B, B.getInt1Ty(), "__backhaul_begin_parallel",
                           {Task, Region.createRequest(B), Flags}),
               Region.getOutlined(), Region.getCaptures());
  callRuntime(B, B.getVoidTy(), "__backhaul_end_parallel", {Task, Flags});
}

/// Emits a region that a main thread wakes its workers for. All of them then
/// call one function.
static void createFork(IRBuilder<> &B, const ParallelTy &Region) {
  Function &F = createFunction(Region.getOutlined(), "_region", 0);
  F.addFnAttr(Attribute::NoInline);
  F.addFnAttr(RegionAttribute);
  Value *Count = B.getInt32(Region.getNumCaptures());
  IRBuilder<> Inside(&F.front().back());
  Value *Task = createTask(Inside);
  Value *Captures =
      callRuntime(Inside, B.getPtrTy(), "__backhaul_get_fork_arguments", Count);
  callOutlined(Inside,
               callRuntime(Inside, B.getInt1Ty(), "__backhaul_begin_forked",
                           {Task, B.getInt32(getCallFlags(*Region.Call))}),
               Region.getOutlined(), Captures);
  callRuntime(Inside, B.getVoidTy(), "__backhaul_end_forked", Task);

  callRuntime(B, B.getVoidTy(), "__backhaul_fork",
              {&F, Region.createRequest(B), Region.getCaptures(), Count});
  callRuntime(B, B.getVoidTy(), F.getName());
}

/// Collects the regions in \p F, and all regions that are written inside them.
static void collectRegions(Function &F, SmallPtrSetImpl<CallBase *> &Calls) {
  for (const ParallelTy &Region : ParallelTy::findAll(F))
    if (Calls.insert(Region.Call).second)
      collectRegions(Region.getOutlined(), Calls);
}

bool lowerParallelRegions(Module &M) {
  if (!usesRuntime(M))
    return false;
  SmallVector<CallBase *> Calls = callsOf(M, DeviceParallel);
  // These need no fork: the regions of an SPMD kernel, and those inside a
  // region that has taken all threads.
  SmallPtrSet<CallBase *, 8> WithoutFork;
  SmallPtrSet<Function *, 8> GenericKernels;
  for (const KernelTy &Kernel : KernelTy::findAll(M))
    if (Kernel.isGeneric())
      GenericKernels.insert(&Kernel.getFunction());
    else
      collectRegions(Kernel.getFunction(), WithoutFork);
  for (CallBase *Call : Calls)
    if (ParallelTy Region{Call}; Region.takesAllThreads())
      collectRegions(Region.getOutlined(), WithoutFork);

  for (CallBase *Call : Calls) {
    ParallelTy Region{Call};
    IRBuilder<> B(Call);
    if (WithoutFork.contains(Call)) {
      createRegion(B, Region);
    } else if (GenericKernels.contains(Call->getFunction())) {
      createFork(B, Region);
    } else {
      Value *MayFork = callRuntime(B, B.getInt1Ty(), "__backhaul_may_fork");
      Instruction *Then = nullptr, *Else = nullptr;
      SplitBlockAndInsertIfThenElse(MayFork, Call, &Then, &Else);
      B.SetInsertPoint(Then);
      createFork(B, Region);
      B.SetInsertPoint(Else);
      createRegion(B, Region);
    }
    Call->eraseFromParent();
  }
  return !Calls.empty();
}

} // namespace backhaul::plugin
