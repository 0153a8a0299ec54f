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
    IsOn = Summary || Timeline || settings().Nvtx;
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
  std::lock_guard Guard(Outputs.Lock);
  if (Outputs.Summary)
    Outputs.Summary->print();
  if (Outputs.Timeline)
    if (Error Err = Outputs.Timeline->close())
      trace::printError(std::move(Err));
  Outputs.Timeline = nullptr;
}

SpanTy::SpanTy(LabelTy Label) : Label(std::move(Label)) {
  if (settings().Nvtx)
    NvtxRange = beginNvtxRange(getLabel());
  Start = ClockTy::now();
}

SpanTy::~SpanTy() {
  DurationTy Duration = ClockTy::now() - Start;
  if (settings().Nvtx)
    endNvtxRange(NvtxRange);
  auto &Outputs = immortal<OutputsTy>();
  std::lock_guard Guard(Outputs.Lock);
  if (Outputs.Summary)
    Outputs.Summary->add(Label, Duration);
  if (Outputs.Timeline &&
      Duration >= std::chrono::microseconds(settings().ProfileGranularity))
    Outputs.Timeline->add(Label, Start, Duration);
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
