//===- Guards.cpp - Running sequential code on several threads ------------===//

#include "compiler/passes/kernels/Guards.h"

#include "compiler/Markers.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace backhaul::plugin {

/// Whether every thread may make \p Call, and gets the same result.
static bool isUniformCall(const CallBase &Call) {
  static constexpr StringLiteral Calls[] = {"__kmpc_target_",
                                            "__kmpc_global_thread_num",
                                            "__kmpc_get_hardware_num_threads",
                                            "__kmpc_distribute_static_",
                                            "__kmpc_for_static_fini",
                                            "__kmpc_dispatch_deinit",
                                            "__kmpc_parallel_",
                                            "__kmpc_push_proc_bind",
                                            "__kmpc_nvptx_",
                                            "__kmpc_reduction_",
                                            "__backhaul_loop_",
                                            "__backhaul_split_",
                                            ObserverName,
                                            "omp_get_team_num",
                                            "omp_get_num_t",
                                            "omp_get_thread_",
                                            "omp_get_max_threads",
                                            "omp_get_level",
                                            "omp_in_parallel",
                                            "omp_get_device_num"};
  StringRef Name = getCalleeName(&Call);
  if (Name.starts_with("llvm.nvvm.read."))
    return false;
  auto *Intrinsic = dyn_cast<IntrinsicInst>(&Call);
  return isPureCall(Call) ||
         (Intrinsic && Intrinsic->isAssumeLikeIntrinsic()) ||
         startsWithAny(Name, Calls);
}

/// Whether the first thread alone can make \p Call. A variable whose address it
/// gets has escaped, and so is not a thread's own.
static bool isOnlyForEffect(const CallBase &Call) {
  StringRef Name = getCalleeName(&Call);
  return (Call.doesNotReturn() && !Call.isInlineAsm()) ||
         (Call.use_empty() && (Name == CallMarker || Name == "vprintf"));
}

ObstacleTy GuardsTy::planWrite(Instruction &Write, Value *Address) {
  SmallVector<const Value *> Objects = objectsBehind(Address);
  size_t NumPrivate = count_if(
      Objects, [](const Value *Object) { return isa<AllocaInst>(Object); });
  if (!NumPrivate)
    Guarded.push_back(&Write);
  else if (NumPrivate != Objects.size())
    return "it writes through a pointer that may be to a local variable";
  return {};
}

ObstacleTy GuardsTy::plan(Function &F,
                          function_ref<bool(BasicBlock &)> IsSequential) {
  for (BasicBlock &Block : F) {
    if (!IsSequential(Block))
      continue;
    for (Instruction &I : Block) {
      ObstacleTy Obstacle;
      auto *Call = dyn_cast<CallBase>(&I);
      if (auto *Store = dyn_cast<StoreInst>(&I))
        Obstacle = planWrite(I, Store->getPointerOperand());
      else if (auto *Update = dyn_cast<AtomicRMWInst>(&I);
               Update && I.use_empty())
        Obstacle = planWrite(I, Update->getPointerOperand());
      else if (I.isAtomic() || I.isVolatile() || isa<VAArgInst>(I))
        Obstacle = "its sequential code reads memory that may change";
      else if (auto *Copy = dyn_cast<MemIntrinsic>(&I))
        Obstacle = planWrite(I, Copy->getDest());
      else if (Call && isOnlyForEffect(*Call))
        Guarded.push_back(Call);
      else if (Call && !isUniformCall(*Call))
        Obstacle =
            "its sequential code calls " +
            (getCalleeName(Call).empty() ? "unknown code"
                                         : demangle(getCalleeName(Call)));
      if (!Obstacle.empty())
        return Obstacle;
    }
  }
  return {};
}

/// Whether only arithmetic lies between two instructions.
static bool areNeighbours(Instruction *First, Instruction *Second) {
  if (First->getParent() != Second->getParent())
    return false;
  return none_of(
      make_range(std::next(First->getIterator()), Second->getIterator()),
      std::mem_fn(&Instruction::mayReadOrWriteMemory));
}

void GuardsTy::apply() const {
  // The barrier before a run of writes waits for the others' earlier reads, and
  // the one after it holds back their later reads.
  SmallVector<bool> StartsRun = {true};
  for (auto [Previous, Write] :
       zip(Guarded, drop_begin(Guarded, !Guarded.empty())))
    StartsRun.push_back(!areNeighbours(Previous, Write));
  StartsRun.push_back(true);
  for (auto [Index, Write] : enumerate(Guarded)) {
    IRBuilder<> B(Write);
    if (StartsRun[Index])
      createBarrier(B);
    Instruction *After = Write->getNextNode();
    Instruction *Then = SplitBlockAndInsertIfThen(
        callRuntime(B, B.getInt1Ty(), "__backhaul_leads_group"), Write,
        /*Unreachable=*/false);
    Write->moveBefore(*Then->getParent(), Then->getIterator());
    B.SetInsertPoint(After);
    if (StartsRun[Index + 1])
      createBarrier(B);
  }
}

} // namespace backhaul::plugin
