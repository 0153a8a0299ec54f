//===- TeamVariables.cpp - Variables that an SPMD kernel's threads share --===//
//
// All threads of an SPMD kernel run the code around its parallel region, each
// with its own copy of the variables. That is wrong for a variable that the
// region writes, such as the team's copy of a `lastprivate` variable.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/runtime/AddressUses.h"
#include "compiler/passes/runtime/RuntimePasses.h"

using namespace llvm;

namespace backhaul::plugin {

bool shareTeamVariables(Module &M) {
  SmallVector<KernelTy, 4> Kernels = KernelTy::findAll(M);
  for (const KernelTy &Kernel : Kernels) {
    if (Kernel.isGeneric())
      continue;
    Function &F = Kernel.getFunction();
    uint64_t SharedBytes = 0;
    for (AllocaInst *Variable : findAll<AllocaInst>(F)) {
      if (!Variable->isStaticAlloca() || Variable->hasMetadata(PrivateTag))
        continue;
      AddressUsesTy Uses(*Variable);
      // A reduction's result is in thread 0's copy, which is where the
      // reduction across teams expects it.
      if (!Uses.IsCaptured ||
          !(Uses.IsWritten || (!Uses.Reducers.empty() && Uses.IsRead) ||
            Variable->hasMetadata(SharedTag)))
        continue;
      for (const ParallelTy &Region : ParallelTy::findAll(F))
        addCallFlags(*Region.Call, RegionNeedsBarriers);
      if (SharedBytes + getSize(*Variable) > MaxSharedBytes) {
        moveToHeap(*Variable, "__backhaul_allocate_for_team",
                   "__backhaul_release_for_team");
        continue;
      }
      SharedBytes += getSize(*Variable);
      moveToSharedMemory(*Variable);
    }
  }
  return !Kernels.empty();
}

} // namespace backhaul::plugin
