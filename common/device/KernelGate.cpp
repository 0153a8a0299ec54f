//===- KernelGate.cpp - Keeps blocking driver calls safe ------------------===//

#include "common/device/KernelGate.h"

#include "common/device/GenericStream.h"

namespace backhaul {

/// How long a new calling kernel yields to a thread in acquireQuiet(). Without
/// yielding, overlapping launches would starve that thread. Without a limit, a
/// host function that waits for the new kernel would hang.
static constexpr DurationTy Courtesy = std::chrono::milliseconds(20);

void KernelGateTy::EndQuietTy::operator()(KernelGateTy *Gate) const {
  std::lock_guard Guard(Gate->Lock);
  BACKHAUL_ASSERT(Gate->NumQuiet > 0, "the gate was not quiet");
  --Gate->NumQuiet;
}

KernelGateTy::CallingKernelTy::CallingKernelTy(KernelGateTy &Gate)
    : Gate(Gate) {
  for (BackoffTy Backoff;; Backoff.pause()) {
    std::lock_guard Guard(Gate.Lock);
    if (!Gate.NumQuiet &&
        (!Gate.NumWaitingForQuiet || Backoff.elapsed() > Courtesy)) {
      Position = Gate.Kernels.insert(Gate.Kernels.end(), nullptr);
      ++Gate.NumAdmitted;
      ++Gate.NumCalling;
      return;
    }
  }
}

void KernelGateTy::runDeferred(std::unique_lock<std::mutex> Guard) {
  if (!Kernels.empty() || Deferred.empty())
    return;
  std::vector<unique_function<void()>> Due = std::exchange(Deferred, {});
  ++NumQuiet;
  Guard.unlock();
  QuietTy Quiet(this);
  for (unique_function<void()> &Action : Due)
    std::exchange(Action, nullptr)();
}

KernelGateTy::CallingKernelTy::~CallingKernelTy() {
  std::unique_lock Guard(Gate.Lock);
  Gate.Kernels.erase(Position);
  if (!--Gate.NumCalling)
    Gate.runDeferred(std::move(Guard));
}

KernelGateTy::UnseenKernelsTy::UnseenKernelsTy(KernelGateTy &Gate)
    : Gate(Gate) {
  std::lock_guard Guard(Gate.Lock);
  ++Gate.NumCalling;
}

KernelGateTy::UnseenKernelsTy::~UnseenKernelsTy() {
  std::unique_lock Guard(Gate.Lock);
  if (!--Gate.NumCalling)
    Gate.runDeferred(std::move(Guard));
}

void KernelGateTy::hurry() { runDeferred(std::unique_lock(Lock)); }

void KernelGateTy::CallingKernelTy::setEndEvent(GenericEventTy &Event) {
  std::lock_guard Guard(Gate.Lock);
  *Position = &Event;
}

/// A failed query counts as the end, since no kernel runs after a device fault.
static bool hasEnded(GenericEventTy *End) {
  return End && llvm::expectedToOptional(End->isReached()).value_or(true);
}

KernelGateTy::QuietTy KernelGateTy::tryQuiet() {
  std::unique_lock Guard(Lock);
  if (!Kernels.empty()) {
    SmallVector<GenericEventTy *> Ends(Kernels.begin(), Kernels.end());
    uint64_t AdmittedBefore = NumAdmitted;
    Guard.unlock();
    if (!llvm::all_of(Ends, hasEnded))
      return nullptr;
    Guard.lock();
    if (NumAdmitted != AdmittedBefore)
      return nullptr;
  }
  ++NumQuiet;
  return QuietTy(this);
}

KernelGateTy::QuietTy KernelGateTy::acquireQuiet(DurationTy Patience) {
  QuietTy Quiet = tryQuiet();
  if (Patience == DurationTy::zero())
    return Quiet;
  // The caller is about to wait for all kernels anyway, so this is a good time
  // to run the deferred actions.
  if (Quiet) {
    hurry();
    return Quiet;
  }
  auto CountWaiter = [this](int Change) {
    std::lock_guard Guard(Lock);
    NumWaitingForQuiet += Change;
  };
  CountWaiter(1);
  waitUntil([&] { return (Quiet = tryQuiet()) != nullptr; }, Patience);
  CountWaiter(-1);
  return Quiet;
}

void KernelGateTy::whenQuiet(unique_function<void()> Action) {
  {
    std::lock_guard Guard(Lock);
    if (hasCallingKernels()) {
      Deferred.push_back(std::move(Action));
      return;
    }
    ++NumQuiet;
  }
  QuietTy Quiet(this);
  std::exchange(Action, nullptr)();
}

} // namespace backhaul
