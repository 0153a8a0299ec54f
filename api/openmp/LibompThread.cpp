//===- LibompThread.cpp - Acting as another thread of libomp's ------------===//

#include "api/openmp/LibompThread.h"

#include "common/process/Libomp.h"
#include "common/support/Trace.h"

#include <link.h>
#include <omp.h>

/// The x86-64 ABI's function for finding thread-local storage. \p Index holds a
/// module and an offset.
extern "C" void *__tls_get_addr(const size_t *Index);

namespace backhaul::omptarget {

namespace {
/// Describes the thread-local storage of one loaded object.
struct ThreadStorageTy {
  /// Returns the calling thread's copy.
  MutableArrayRef<char> locate() const {
    const size_t Index[] = {Module, 0};
    return {Size ? static_cast<char *>(__tls_get_addr(Index)) : nullptr, Size};
  }

  size_t Module = 0;
  size_t Size = 0;
};
} // namespace

static ThreadStorageTy findLibompStorage() {
  ThreadStorageTy Storage;
  dl_iterate_phdr(
      [](dl_phdr_info *Object, size_t, void *Result) {
        if (toPointer(Object->dlpi_addr) != getLibomp().locate(0))
          return 0;
        for (const auto &Header :
             ArrayRef(Object->dlpi_phdr, Object->dlpi_phnum))
          if (Header.p_type == PT_TLS)
            *static_cast<ThreadStorageTy *>(Result) = {Object->dlpi_tls_modid,
                                                       Header.p_memsz};
        return 1;
      },
      &Storage);
  return Storage;
}

/// Whether libomp reads the calling thread's number from \p Storage. It does
/// not under KMP_GTID_MODE=1 or 2.
static bool holdsThreadNumber(MutableArrayRef<char> Storage) {
  int32_t Number = __kmpc_global_thread_num(nullptr);
  SmallVector<char> Zeros(Storage.size());
  std::ranges::swap_ranges(Storage, Zeros);
  bool FollowsStorage = Number != 0 && __kmpc_global_thread_num(nullptr) == 0;
  std::ranges::swap_ranges(Storage, Zeros);
  return FollowsStorage;
}

InlineHooksTy::SwapTy lendLibompThread() {
  // libomp sets a thread's affinity in the first call that needs it, such as
  // this one. That must not happen on a thread of the program's.
  omp_get_max_threads();
  ThreadStorageTy Storage = findLibompStorage();
  // A bound team is placed around this thread's CPU, not around the borrower's.
  if (omp_get_proc_bind() != omp_proc_bind_false ||
      !holdsThreadNumber(Storage.locate())) {
    BACKHAUL_DEBUG("Kernels cannot run inline with these settings of libomp's");
    return nullptr;
  }
  return [Storage, Lent = Storage.locate()] {
    std::ranges::swap_ranges(Lent, Storage.locate());
  };
}

} // namespace backhaul::omptarget
