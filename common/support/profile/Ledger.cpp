//===- Ledger.cpp - What each moment of the run was used for --------------===//

#include "common/support/profile/Ledger.h"

#include <mutex>

namespace backhaul::profile {
namespace {

struct LedgerTy {
  LedgerTy() { NumInProgress.back() = 1; }

  /// Counts the time since the last call, and then changes the number of
  /// operations of the kind \p Use. The clock is read under the lock, so that
  /// it never seems to run backwards.
  ClockTy::time_point change(TimeUseTy Use, int Change) {
    std::lock_guard Guard(Lock);
    ClockTy::time_point Now = ClockTy::now();
    const int *First = llvm::find_if(NumInProgress, std::identity());
    Balance.Times[First - NumInProgress.begin()] +=
        Now - std::exchange(LastChange, Now);
    NumInProgress[static_cast<size_t>(Use)] += Change;
    return Now;
  }

  /// Guards the fields below.
  std::mutex Lock;
  ClockTy::time_point LastChange = ClockTy::now();
  PerTimeUseTy<int> NumInProgress = {};
  BalanceTy Balance;
};

} // namespace

[[gnu::constructor]] static void openLedger() { immortal<LedgerTy>(); }

ClockTy::time_point beginUse(TimeUseTy Use) {
  return immortal<LedgerTy>().change(Use, 1);
}

ClockTy::time_point endUse(TimeUseTy Use) {
  return immortal<LedgerTy>().change(Use, -1);
}

StartupTy::~StartupTy() {
  Step.Duration = endUse(TimeUseTy::Startup) - Step.Start;
  auto &Ledger = immortal<LedgerTy>();
  std::lock_guard Guard(Ledger.Lock);
  Ledger.Balance.StartupSteps.push_back(std::move(Step));
}

BalanceTy readLedger() {
  auto &Ledger = immortal<LedgerTy>();
  Ledger.change(TimeUseTy::Host, 0);
  std::lock_guard Guard(Ledger.Lock);
  return Ledger.Balance;
}

} // namespace backhaul::profile
