//===- HostCode.cpp - The step for flang's host code ----------------------===//

#include "compiler/passes/fortran/FortranPasses.h"
#include "compiler/passes/fortran/MapItems.h"

using namespace llvm;

namespace backhaul::plugin::fortran {

/// Flang leaves a `single` construct with `copyprivate` out of a device's code.
/// Only the host's version of the target region shows that there was one. The
/// copies that `workshare` makes have other functions, and are right.
static void refuseCopyPrivate(Module &M) {
  constexpr unsigned CopierOperand = 4;
  for (CallBase *Copy : callsOf(M, "__kmpc_copyprivate"))
    if (StringRef Region = Copy->getFunction()->getName().split("..").first;
        Region.starts_with("__omp_offloading_") &&
        Copy->getArgOperand(CopierOperand)->getName().starts_with("_copy_"))
      reportFatalUsageError("flang would leave the single construct with "
                            "copyprivate out of " +
                            Region + "; use a shared variable instead");
}

} // namespace backhaul::plugin::fortran

/// Flang runs the pipeline twice on the host's code, so metadata records that
/// this step has run.
bool backhaul::plugin::mendFortranHost(Module &M) {
  using namespace fortran;
  constexpr char Mark[] = "backhaul.fortran_host";
  if (!isFromFlang(M) || !M.getModuleFlag("openmp") ||
      M.getModuleFlag("openmp-device") || M.getNamedMetadata(Mark))
    return false;
  M.getOrInsertNamedMetadata(Mark);
  if (M.getFunction("__tgt_target_kernel"))
    refuseCopyPrivate(M);
  for (Function &F : M) {
    SmallVector<MapItemTy> Items = findMapItems(F);
    for (const MapItemTy &Item : Items) {
      checkValueItem(Item);
      mendSection(Item);
      mendCharacterLength(Item);
    }
    for (CallBase *Call : findAll<CallBase>(F))
      if (getCalleeName(Call) == "__tgt_target_data_begin_mapper")
        mendDeviceAddresses(*Call, Items);
    // This comes last, because it hides the items' addresses behind selects.
    for_each(Items, mendAbsentArgument);
  }
  return true;
}
