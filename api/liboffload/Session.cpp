//===- Session.cpp - From olInit to the last olShutDown -------------------===//

#include "api/liboffload/Session.h"

#include "api/liboffload/CallProfile.h"
#include "common/process/LoaderLock.h"
#include "common/support/Trace.h"

#include "llvm/Support/BuryPointer.h"

namespace backhaul::liboffload {

/// Guards NumUsers and writes to CurrentSession. Never held across a slow call.
static constinit std::mutex UsersLock;
static size_t NumUsers = 0;

namespace {
struct ProfileStartTy : OnceTy {};
} // namespace

Error refuseWithoutSession() {
  return fail(OL_ERRC_UNINITIALIZED,
              "liboffload is not initialized; call olInit first");
}

// Errors are ignored: work that has failed, or whose driver has shut down,
// needs no waiting for.
SessionTy::~SessionTy() {
  CallPartTy Part(profile::what::Wait);
  for (TicketTy &Ticket : Queues.getBusy())
    llvm::consumeError(Ticket.Queue->synchronize());
}

Error joinSession() {
  trace::warnOfSettings();
  llvm::cantFail(onceUnderLoaderLock(immortal<ProfileStartTy>(), [] {
    profile::start();
    return Error::success();
  }));
  std::lock_guard Guard(UsersLock);
  if (NumUsers++ == 0)
    CurrentSession = new SessionTy;
  return Error::success();
}

Error leaveSession() {
  std::unique_lock Guard(UsersLock);
  if (NumUsers == 0)
    return refuseWithoutSession();
  if (--NumUsers > 0)
    return Error::success();
  SessionTy *Ended = CurrentSession.exchange(nullptr);
  Guard.unlock();

  // A static destructor may get here while other threads still offload. If
  // their calls do not end in time, leak the session rather than free it under
  // them.
  if (process::awaitActivities(process::ActivityKindTy::Liboffload))
    delete Ended;
  else
    llvm::BuryPointer(Ended);
  return Error::success();
}

} // namespace backhaul::liboffload
