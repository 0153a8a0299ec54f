//===- CallProfile.cpp - Reporting calls to the profile -------------------===//

#include "api/liboffload/CallProfile.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

#include <deque>
#include <map>

namespace backhaul::liboffload {

namespace {
/// The launches whose time has not been reported. Those of one stream end in
/// order, so only the oldest of each has to be polled.
struct PendingLaunchesTy {
  /// Held while timers are polled, which never blocks.
  std::mutex Lock;
  std::map<const GenericStreamTy *, std::deque<TimedLaunchTy>> ByStream;
};
} // namespace

/// Null outside a call that the profile shows.
static thread_local const profile::LabelTy *CurrentCall = nullptr;

static std::string describeSite(const CallerTy &Caller) {
  const ol_code_location_t *Location = Caller.Location;
  if (!Location || !Location->SourceFile)
    return profile::describeCall(Caller.ReturnAddress);
  return formatText("{0}:{1}:{2}",
                    llvm::sys::path::filename(Location->SourceFile),
                    Location->LineNumber, Location->ColumnNumber);
}

static void reportEndedKernels() {
  if (!profile::hasSummary())
    return;
  auto &Pending = immortal<PendingLaunchesTy>();
  std::lock_guard Guard(Pending.Lock);
  for (auto &[Stream, Launches] : Pending.ByStream)
    while (!Launches.empty() && Launches.front().tryReport())
      Launches.pop_front();
}

Error profileCall(const CallerTy &Caller, function_ref<Error()> Body) {
  if (Caller.Name.contains("Info"))
    return Body();
  profile::SpanTy Span({Caller.Name, describeSite(Caller)});
  llvm::SaveAndRestore Scope(CurrentCall, &Span.getLabel());
  Error Err = Body();
  reportEndedKernels();
  return Err;
}

void CallPartTy::begin(StringRef What, size_t Bytes, StringRef Name) {
  if (CurrentCall)
    Span = std::make_unique<profile::SpanTy>(
        profile::LabelTy{.What = What,
                         .Site = CurrentCall->Site,
                         .Name = Name.str(),
                         .Bytes = Bytes,
                         .Whole = CurrentCall->What});
}

Error timeLaunch(const LaunchDetailsTy &Details, function_ref<Error()> Launch) {
  TimedLaunchTy Timed;
  if (Error Err = Timed.run(
          Details, CurrentCall ? StringRef(CurrentCall->Site) : "", Launch))
    return Err;
  auto &Pending = immortal<PendingLaunchesTy>();
  std::lock_guard Guard(Pending.Lock);
  if (Timed.hasTimer())
    Pending.ByStream[&Details.Stream].push_back(std::move(Timed));
  return Error::success();
}

} // namespace backhaul::liboffload
