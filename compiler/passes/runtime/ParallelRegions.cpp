//===- ParallelRegions.cpp - Lower parallel regions -----------------------===//

#include "compiler/passes/runtime/ClangCalls.h"
#include "compiler/passes/runtime/RuntimePasses.h"

using namespace llvm;

namespace backhaul::plugin {

/// Emits a region's start, its code and its end, for one thread.
static void createRegion(IRBuilder<> &B, Function &Outlined, Value *Requested,
                         Value *Captures, uint32_t Flags) {
  AllocaInst *Task = createStorage(B, TaskStorageSize);
  addTag(*Task, PrivateTag);
  // The runtime ignores the thread ids that clang's code passes along.
  AllocaInst *Id = createVariable(B, B.getInt32Ty());
  addTag(*Id, PrivateTag);
  B.CreateStore(B.getInt32(0), Id);
  SmallVector<Value *> Arguments(ParallelTy::FirstCapture, Id);
  for (auto [Index, Parameter] :
       enumerate(drop_begin(Outlined.args(), ParallelTy::FirstCapture)))
    Arguments.push_back(B.CreateBitOrPointerCast(
        B.CreateLoad(B.getPtrTy(),
                     B.CreateConstGEP1_32(B.getPtrTy(), Captures, Index)),
        Parameter.getType()));

  Value *Region[] = {Task, Requested, B.getInt32(Flags)};
  createIf(
      B, callRuntime(B, B.getInt1Ty(), "__backhaul_begin_parallel", Region),
      [&] { callRuntime(B, B.getVoidTy(), Outlined.getName(), Arguments); });
  callRuntime(B, B.getVoidTy(), "__backhaul_end_parallel", Region);
}

/// Emits a region that a main thread may wake its workers for. All of them then
/// call one function, with the number of threads and the captures in an array.
static void createFork(IRBuilder<> &B, const ParallelTy &Region,
                       Value *Requested) {
  Function &F = createFunction(Region.getOutlined(), "_region", 1);
  F.addFnAttr(Attribute::NoInline);
  F.addFnAttr(RegionAttribute);
  IRBuilder<> Inside(&F.front().back());
  createRegion(Inside, Region.getOutlined(),
               Inside.CreateLoad(B.getInt32Ty(), F.getArg(0)),
               Inside.CreateConstGEP1_32(B.getPtrTy(), F.getArg(0), 1),
               getCallFlags(*Region.Call) | RegionMayFork);

  unsigned Count = Region.getNumCaptures() + 1;
  AllocaInst *Array = createVariable(B, ArrayType::get(B.getPtrTy(), Count));
  B.CreateStore(B.CreateSExt(Requested, B.getInt64Ty()), Array);
  B.CreateMemCpy(B.CreateConstGEP1_32(B.getPtrTy(), Array, 1),
                 Array->getAlign(), Region.getCaptures(), Array->getAlign(),
                 (Count - 1) * sizeof(void *));
  callRuntime(B, B.getVoidTy(), F.getName(),
              callRuntime(B, B.getPtrTy(), "__backhaul_fork",
                          {&F, Array, B.getInt32(Count)}));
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
  for (const KernelTy &Kernel : KernelTy::findAll(M))
    if (!Kernel.isGeneric())
      collectRegions(Kernel.getFunction(), WithoutFork);
  for (CallBase *Call : Calls)
    if (ParallelTy Region{Call}; Region.takesAllThreads())
      collectRegions(Region.getOutlined(), WithoutFork);

  for (CallBase *Call : Calls) {
    ParallelTy Region{Call};
    IRBuilder<> B(Call);
    Value *Requested = Region.createRequest(B);
    if (WithoutFork.contains(Call))
      createRegion(B, Region.getOutlined(), Requested, Region.getCaptures(),
                   getCallFlags(*Region.Call));
    else
      createFork(B, Region, Requested);
    Call->eraseFromParent();
  }
  return !Calls.empty();
}

} // namespace backhaul::plugin
