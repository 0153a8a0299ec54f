//===- Profile.cpp - Timing what the program asks for ---------------------===//

#include "common/support/profile/Profile.h"

#include "common/process/LoadedObject.h"
#include "common/process/Process.h"
#include "common/support/Settings.h"
#include "common/support/Trace.h"
#include "common/support/profile/Nvtx.h"
#include "common/support/profile/Summary.h"
#include "common/support/profile/Timeline.h"

#include "llvm/Support/Path.h"

#include <mutex>

namespace backhaul::profile {
namespace {

struct OutputsTy {
  OutputsTy() {
    if (settings().Summary)
      Summary.emplace();
    if (!settings().ProfilePath.empty())
      if (Error Err =
              TimelineTy::open(settings().ProfilePath).moveInto(Timeline))
        trace::printError(std::move(Err));
    HasSummary = Summary.has_value();
    IsOn = Summary || Timeline || settings().Nvtx;
  }

  /// The caller must hold Lock.
  void add(const LabelTy &Label, ClockTy::time_point Start,
           DurationTy Duration) {
    if (Summary)
      Summary->add(Label, Duration);
    if (Timeline &&
        Duration >= std::chrono::microseconds(settings().ProfileGranularity))
      Timeline->add(Label, Start, Duration);
  }

  /// Guards both outputs.
  std::mutex Lock;
  std::optional<SummaryTy> Summary;
  std::unique_ptr<TimelineTy> Timeline;
};

} // namespace

void start() {
  if (settings().Nvtx)
    startNvtx();
  immortal<OutputsTy>();
}

void finish() {
  // A forked child writes nothing: it shares the parent's file, and has only a
  // copy of the parent's records.
  if (process::getPhase() == process::PhaseTy::Forked || !IsOn.exchange(false))
    return;
  auto &Outputs = immortal<OutputsTy>();
  BalanceTy Balance = readLedger();
  std::lock_guard Guard(Outputs.Lock);
  for (const auto &[Subject, Start, Duration] : Balance.StartupSteps)
    Outputs.add({.What = what::Startup, .Site = Subject, .IsDeferred = true},
                Start, Duration);
  if (Outputs.Summary)
    Outputs.Summary->print(Balance.Times);
  if (Outputs.Timeline)
    if (Error Err = Outputs.Timeline->close())
      trace::printError(std::move(Err));
  Outputs.Timeline = nullptr;
}

TimeUseTy LabelTy::getUse() const {
  constexpr std::pair<StringRef, TimeUseTy> Uses[] = {
      {what::Kernel, TimeUseTy::Kernel},
      {what::ToDevice, TimeUseTy::ToDevice},
      {what::FromDevice, TimeUseTy::FromDevice},
      {what::BetweenDevices, TimeUseTy::BetweenDevices},
      {what::Allocate, TimeUseTy::Allocation},
      {what::Startup, TimeUseTy::Startup},
      {what::ImageLoad, TimeUseTy::Startup},
      {what::Wait, TimeUseTy::Waiting}};
  for (auto [Name, Use] : Uses)
    if (What == Name)
      return Use;
  return TimeUseTy::Runtime;
}

SpanTy::SpanTy(LabelTy Label) : Label(std::move(Label)) {
  if (settings().Nvtx)
    NvtxRange = beginNvtxRange(getLabel());
  Start = beginUse(getLabel().getUse());
}

SpanTy::~SpanTy() {
  DurationTy Duration = endUse(Label.getUse()) - Start;
  if (settings().Nvtx)
    endNvtxRange(NvtxRange);
  auto &Outputs = immortal<OutputsTy>();
  std::lock_guard Guard(Outputs.Lock);
  Outputs.add(Label, Start, Duration);
}

void addLaunch(KernelLaunchTy Launch) {
  auto &Outputs = immortal<OutputsTy>();
  std::lock_guard Guard(Outputs.Lock);
  if (Outputs.Summary)
    Outputs.Summary->getKernels().addLaunch(std::move(Launch));
}

void addDeviceTime(const std::string &Symbol, DurationTy Time) {
  auto &Outputs = immortal<OutputsTy>();
  std::lock_guard Guard(Outputs.Lock);
  if (Outputs.Summary)
    Outputs.Summary->getKernels().addTime(Symbol, Time);
}

std::string describeCall(const void *ReturnAddress) {
  std::optional<LoadedObjectTy> Object =
      LoadedObjectTy::containing(ReturnAddress);
  if (!Object)
    return "unknown";
  StringRef Path = Object->getPath();
  return formatText(
      "{0}+{1:x}",
      llvm::sys::path::filename(Path.empty() ? program_invocation_name : Path),
      toAddress(ReturnAddress) - 1 - toAddress(Object->locate(0)));
}

} // namespace backhaul::profile
