//===- Summary.cpp - Where the time went ----------------------------------===//

#include "common/support/profile/Summary.h"

#include "common/support/KernelName.h"

#include <numeric>
#include <unistd.h>

namespace backhaul::profile {

/// Advice is given if it concerns at least this percentage of the time in
/// kernels, copies and allocations.
static constexpr int MinAdvicePercent = 1;

void SummaryTy::TotalTy::add(const LabelTy &Label, DurationTy Duration) {
  Time += Duration;
  Bytes += Label.Bytes;
  ++Calls;
}

void SummaryTy::add(const LabelTy &Label, DurationTy Duration) {
  bool IsPart = !Label.Whole.empty();
  ConstructTy &Construct =
      Constructs[KeyTy(Label.Site, IsPart ? Label.Whole : Label.What)];
  (IsPart ? Construct.Parts[KeyTy(Label.What, Label.Name)] : Construct)
      .add(Label, Duration);
  Uses[static_cast<size_t>(Label.getUse())].add(Label, Duration);
  Remapping.add(Label, Duration);
}

void SummaryTy::printUses(const PerTimeUseTy<DurationTy> &Times) const {
  constexpr const char *Format = "{0,12} {1,6} {2,10} {3,11}  {4}";
  constexpr PerTimeUseTy<StringRef> Names = {
      "kernels",
      "copies to the device",
      "copies from the device",
      "copies between devices",
      "allocation",
      "start-up",
      "waiting for queues",
      "other work in constructs and routines",
      "host code"};
  DurationTy Total = std::accumulate(Times.begin(), Times.end(), DurationTy());
  printRow(Format, "time (ms)", "share", "calls", "bytes", "spent on");
  for (auto [Index, Name] : llvm::enumerate(Names)) {
    if (Times[Index] == DurationTy::zero() && !Uses[Index].Calls)
      continue;
    bool IsCounted = static_cast<TimeUseTy>(Index) < TimeUseTy::Startup;
    printRow(Format, describeTime(Times[Index]),
             formatText("{0:P1}",
                        std::chrono::duration<double>(Times[Index]) / Total),
             IsCounted ? std::to_string(Uses[Index].Calls) : "",
             describeBytes(IsCounted ? Uses[Index].Bytes : 0), Name);
  }
  printRow(Format, describeTime(Total), "100.0%", "", "", "the whole run");
}

void SummaryTy::printConstructs() const {
  constexpr const char *Format = "{0,12} {1,10} {2,11}  {3}{4} {5}";
  auto Print = [](const auto &Row, StringRef Indent) {
    const auto &[Key, Total] = Row;
    printRow(Format, describeTime(Total.Time), Total.Calls,
             describeBytes(Total.Bytes), Indent, Key.first,
             Key.first == what::Kernel ? getSourceName(Key.second)
                                       : Key.second);
  };
  trace::printLine("");
  printRow(Format, "time (ms)", "calls", "bytes", "", "source", "");
  for (const auto *Construct : sortByTime(Constructs)) {
    Print(*Construct, "");
    for (const auto *Part : sortByTime(Construct->second.Parts))
      Print(*Part, "  ");
  }
}

// The longest table comes first, so that the answers stay on the screen.
void SummaryTy::print(const PerTimeUseTy<DurationTy> &Times) const {
  printRow("Backhaul summary of {0} (process {1})",
           program_invocation_short_name, getpid());
  printConstructs();
  Kernels.print();
  trace::printLine("");
  printUses(Times);

  DurationTy OnDevice = std::accumulate(
      Times.begin(), Times.begin() + static_cast<size_t>(TimeUseTy::Startup),
      Times[static_cast<size_t>(TimeUseTy::Waiting)]);
  SmallVector<FindingTy> Findings = Kernels.getFindings();
  Findings.push_back(Remapping.getFinding());
  printFindings(Findings, OnDevice * MinAdvicePercent / 100);
}

} // namespace backhaul::profile
