//===- Once.h - A step that runs once and may fail --------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_ONCE_H
#define BACKHAUL_COMMON_SUPPORT_ONCE_H

#include "common/support/Support.h"

#include <atomic>
#include <mutex>

namespace backhaul {

/// Like std::call_once, for a step that returns an Error. A failed step is not
/// retried. Thread-safe.
class OnceTy {
public:
  /// Runs \p Step on the first call. Every call returns its outcome.
  Error run(function_ref<Error()> Step) {
    std::call_once(Flag, [&] {
      Failure = llvm::toString(Step());
      IsDone.store(true, std::memory_order_release);
    });
    return getOutcome();
  }

  bool isDone() const { return IsDone.load(std::memory_order_acquire); }
  bool hasSucceeded() const { return isDone() && Failure.empty(); }

  /// The step has to be done.
  Error getOutcome() const {
    return Failure.empty() ? Error::success() : makeError("{0}", Failure);
  }

private:
  std::once_flag Flag;
  std::atomic<bool> IsDone = false;
  std::string Failure;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_SUPPORT_ONCE_H
