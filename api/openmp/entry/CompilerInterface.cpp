//===- CompilerInterface.cpp - What clang's code calls --------------------===//
//
// Most of these entry points are older variants of the same few calls. Clang's
// code has already waited for a nowait call's dependences, so the trailing
// parameters that describe them are not declared.
//
//===----------------------------------------------------------------------===//

#include "Toolchains.h"
#include "abi/RegionChains.h"
#include "api/openmp/Failure.h"
#include "api/openmp/entry/Constructs.h"
#include "api/openmp/launch/RegionChain.h"
#include "common/support/Trace.h"

namespace backhaul::omptarget {

#define DATA_CONSTRUCT(Name, Construct)                                        \
  BACKHAUL_EXPORT void Name(int64_t Device, uint32_t Count, void **Bases,      \
                            void **Begins, const int64_t *Sizes,               \
                            const int64_t *Types) {                            \
    runDataConstruct(ConstructTy::Construct, nullptr, Device,                  \
                     {Count, Bases, Begins, Sizes, Types, nullptr, nullptr});  \
  }                                                                            \
  BACKHAUL_EXPORT void Name##_mapper(                                          \
      const IdentTy *Location, int64_t Device, uint32_t Count, void **Bases,   \
      void **Begins, const int64_t *Sizes, const int64_t *Types,               \
      const char *const *Names, const MapperTy *Mappers) {                     \
    runDataConstruct(ConstructTy::Construct, Location, Device,                 \
                     {Count, Bases, Begins, Sizes, Types, Names, Mappers});    \
  }

DATA_CONSTRUCT(__tgt_target_data_begin, EnterData)
DATA_CONSTRUCT(__tgt_target_data_begin_nowait, EnterData)
DATA_CONSTRUCT(__tgt_target_data_end, ExitData)
DATA_CONSTRUCT(__tgt_target_data_end_nowait, ExitData)
DATA_CONSTRUCT(__tgt_target_data_update, Update)
DATA_CONSTRUCT(__tgt_target_data_update_nowait, Update)

BACKHAUL_EXPORT int __tgt_target_kernel(const IdentTy *Location, int64_t Device,
                                        int32_t /*Teams*/, int32_t /*Threads*/,
                                        const void *Key,
                                        const KernelArgumentsTy *Request) {
  return runTargetRegion(Location, Device, Key, *Request);
}

BACKHAUL_EXPORT int
__tgt_target_kernel_nowait(const IdentTy *Location, int64_t Device,
                           int32_t /*Teams*/, int32_t /*Threads*/,
                           const void *Key, const KernelArgumentsTy *Request) {
  return runTargetRegion(Location, Device, Key, *Request);
}

// Backhaul's compiler plugin calls these two. Another version may promise less,
// so its regions are waited for.
BACKHAUL_EXPORT int
__backhaul_launch_chained(uint32_t Version, const IdentTy *Location,
                          int64_t Device, const void *Key,
                          const KernelArgumentsTy *Request) {
  return runTargetRegion(Location, Device, Key, *Request,
                         /*MayChain=*/Version == ChainVersion);
}

BACKHAUL_EXPORT void __backhaul_end_chain() { chain::end(); }

// Clang 14 was the last to launch through these, and its device code does not
// run here. They exist because LLVM's libraries still export them.
#define OBSOLETE_LAUNCH(Name)                                                  \
  BACKHAUL_EXPORT void Name() { refuseObsoleteLaunch(__func__); }              \
  BACKHAUL_EXPORT void Name##_mapper() { refuseObsoleteLaunch(__func__); }

static void refuseObsoleteLaunch(StringRef Name) {
  die(makeError("the program calls {0}, as clang 14 and earlier did; {1}", Name,
                UseKnownCompiler));
}

OBSOLETE_LAUNCH(__kmpc_push_target_tripcount)
OBSOLETE_LAUNCH(__tgt_target)
OBSOLETE_LAUNCH(__tgt_target_nowait)
OBSOLETE_LAUNCH(__tgt_target_teams)
OBSOLETE_LAUNCH(__tgt_target_teams_nowait)

static int refuseRecordReplay() {
  trace::printError(makeError("Backhaul has no record and replay; use LLVM's "
                              "libomptarget for that"));
  return -1;
}

BACKHAUL_EXPORT int __tgt_activate_record_replay() {
  return refuseRecordReplay();
}
BACKHAUL_EXPORT int __tgt_target_kernel_replay() {
  return refuseRecordReplay();
}

} // namespace backhaul::omptarget
