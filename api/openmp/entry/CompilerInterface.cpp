//===- CompilerInterface.cpp - What clang's code calls --------------------===//
//
// Most of these are older spellings of one call. Clang has waited for a nowait
// call's dependences already, so trailing parameters for them are left out.
//
//===----------------------------------------------------------------------===//

#include "api/openmp/entry/Admission.h"
#include "api/openmp/entry/Constructs.h"
#include "common/support/Trace.h"

namespace backhaul::omptarget {

#define PLAIN_ITEMS                                                            \
  int32_t Count, void **Bases, void **Begins, const int64_t *Sizes,            \
      const int64_t *Types
#define NAMED_ITEMS                                                            \
  PLAIN_ITEMS, const char *const *Names, const MapperTy *Mappers
#define PLAIN_ARRAYS                                                           \
  MapArraysTy {                                                                \
    static_cast<uint32_t>(Count), Bases, Begins, Sizes, Types, nullptr,        \
        nullptr                                                                \
  }
#define NAMED_ARRAYS                                                           \
  MapArraysTy {                                                                \
    static_cast<uint32_t>(Count), Bases, Begins, Sizes, Types, Names, Mappers  \
  }

#define DATA_CONSTRUCT(Name, Construct)                                        \
  BACKHAUL_EXPORT void Name(int64_t Device, PLAIN_ITEMS) {                     \
    runDataConstruct(ConstructTy::Construct, nullptr, Device, PLAIN_ARRAYS);   \
  }                                                                            \
  BACKHAUL_EXPORT void Name##_mapper(const IdentTy *Location, int64_t Device,  \
                                     NAMED_ITEMS) {                            \
    runDataConstruct(ConstructTy::Construct, Location, Device, NAMED_ARRAYS);  \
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

/// Announced by a call of its own before the launch.
static thread_local uint64_t NextTripCount = 0;

BACKHAUL_EXPORT void __kmpc_push_target_tripcount(int64_t, uint64_t TripCount) {
  NextTripCount = TripCount;
}

BACKHAUL_EXPORT void __kmpc_push_target_tripcount_mapper(const IdentTy *,
                                                         int64_t,
                                                         uint64_t TripCount) {
  NextTripCount = TripCount;
}

static int runFromArrays(CallSiteTy Site, int64_t Device, const void *Key,
                         const MapArraysTy &Arrays, int32_t Teams = -1,
                         int32_t Threads = 0) {
  return runTargetRegion(Site, Device, Key,
                         {KernelArgumentsTy::NewestVersion,
                          Arrays.Count,
                          Arrays.Bases,
                          Arrays.Begins,
                          Arrays.Sizes,
                          Arrays.Types,
                          Arrays.Names,
                          Arrays.Mappers,
                          std::exchange(NextTripCount, 0),
                          0,
                          {Teams},
                          {Threads},
                          0});
}

#define TARGET_CONSTRUCT(Name, TeamsName)                                      \
  BACKHAUL_EXPORT int Name(int64_t Device, const void *Key, PLAIN_ITEMS) {     \
    return runFromArrays(nullptr, Device, Key, PLAIN_ARRAYS);                  \
  }                                                                            \
  BACKHAUL_EXPORT int Name##_mapper(const IdentTy *Location, int64_t Device,   \
                                    const void *Key, NAMED_ITEMS) {            \
    return runFromArrays(Location, Device, Key, NAMED_ARRAYS);                 \
  }                                                                            \
  BACKHAUL_EXPORT int TeamsName(int64_t Device, const void *Key, PLAIN_ITEMS,  \
                                int32_t Teams, int32_t Threads) {              \
    return runFromArrays(nullptr, Device, Key, PLAIN_ARRAYS, Teams, Threads);  \
  }                                                                            \
  BACKHAUL_EXPORT int TeamsName##_mapper(                                      \
      const IdentTy *Location, int64_t Device, const void *Key, NAMED_ITEMS,   \
      int32_t Teams, int32_t Threads) {                                        \
    return runFromArrays(Location, Device, Key, NAMED_ARRAYS, Teams, Threads); \
  }

TARGET_CONSTRUCT(__tgt_target, __tgt_target_teams)
TARGET_CONSTRUCT(__tgt_target_nowait, __tgt_target_teams_nowait)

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
