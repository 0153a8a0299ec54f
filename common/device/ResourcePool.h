//===- ResourcePool.h - Streams and events for reuse ------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_DEVICE_RESOURCEPOOL_H
#define BACKHAUL_COMMON_DEVICE_RESOURCEPOOL_H

#include "common/support/Support.h"

#include <memory>
#include <mutex>
#include <vector>

namespace backhaul {

/// Lends out objects that are expensive to create. The objects live as long as
/// the pool, so a pointer to one stays valid after its loan has ended.
/// Thread-safe.
template <typename T> class ResourcePoolTy {
  struct ReturnTy {
    void operator()(T *Resource) const {
      std::lock_guard Guard(Pool->Lock);
      Pool->Idle.push_back(Resource);
    }
    ResourcePoolTy *Pool = nullptr;
  };

public:
  using LoanTy = std::unique_ptr<T, ReturnTy>;
  using FactoryTy = function_ref<Expected<std::unique_ptr<T>>()>;

  /// Lends an idle object. If there is none, calls \p Create with no lock held.
  Expected<LoanTy> acquire(FactoryTy Create) {
    {
      std::lock_guard Guard(Lock);
      if (!Idle.empty())
        return LoanTy(Idle.pop_back_val(), {this});
    }
    Expected<std::unique_ptr<T>> Created = Create();
    if (!Created)
      return Created.takeError();
    std::lock_guard Guard(Lock);
    return LoanTy(All.emplace_back(std::move(*Created)).get(), {this});
  }

  /// Visits idle and lent objects alike, under the pool's lock.
  void forEach(function_ref<void(T &)> Visit) {
    std::lock_guard Guard(Lock);
    for (const std::unique_ptr<T> &Resource : All)
      Visit(*Resource);
  }

private:
  std::mutex Lock;
  std::vector<std::unique_ptr<T>> All;
  SmallVector<T *, 0> Idle;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_DEVICE_RESOURCEPOOL_H
