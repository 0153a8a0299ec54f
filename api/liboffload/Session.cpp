//===- Session.cpp - From olInit to the last olShutDown -------------------===//

#include "api/liboffload/Session.h"

#include "common/Settings.h"
#include "common/Trace.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/BuryPointer.h"

namespace backhaul::liboffload {

/// How long the last olShutDown waits for other threads' calls, as when a
/// static destructor makes it while threads still offload.
static constexpr DurationTy Patience = std::chrono::seconds(2);

/// Guards NumUsers and changes of Current, and nothing slower.
static constinit std::mutex UsersLock;
static size_t NumUsers = 0;

// Both are sequentially consistent: a call either is counted by the time that
// its session is ended, or finds none.
static std::atomic<SessionTy *> Current = nullptr;
alignas(CacheLineSize) static std::atomic<unsigned> NumCalls = 0;

static Error refuseWithoutSession() {
  return fail(OL_ERRC_UNINITIALIZED,
              "liboffload is not initialized; call olInit first");
}

// What has failed, or gone with the driver, needs no waiting for.
SessionTy::~SessionTy() {
  for (TicketTy &Ticket : Queues.getBusy())
    llvm::consumeError(Ticket.Queue->synchronize());
}

Error joinSession() {
  static std::once_flag Once;
  std::call_once(Once, [] {
    for (const std::string &Complaint : settings().Complaints)
      trace::printWarning(Complaint + "; using its default instead");
  });
  std::lock_guard Guard(UsersLock);
  if (NumUsers++ == 0)
    Current = new SessionTy;
  return Error::success();
}

Error leaveSession() {
  std::unique_lock Guard(UsersLock);
  if (NumUsers == 0)
    return refuseWithoutSession();
  if (--NumUsers > 0)
    return Error::success();
  SessionTy *Ended = Current.exchange(nullptr);
  Guard.unlock();

  if (waitUntil([] { return NumCalls == 0; }, Patience))
    delete Ended;
  else
    llvm::BuryPointer(Ended);
  return Error::success();
}

Error withSession(function_ref<Error(SessionTy &)> Body) {
  ++NumCalls;
  auto Uncount = llvm::make_scope_exit([] { --NumCalls; });
  SessionTy *Session = Current;
  return Session ? Body(*Session) : refuseWithoutSession();
}

} // namespace backhaul::liboffload
