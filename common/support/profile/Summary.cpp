//===- Summary.cpp - Totals for each source line --------------------------===//

#include "common/support/profile/Summary.h"

#include "common/support/Trace.h"

#include <unistd.h>

namespace backhaul::profile {

static constexpr const char *RowFormat = "{0,12} {1,10} {2,11}  {3}";

void SummaryTy::add(const LabelTy &Label, DurationTy Duration) {
  bool IsPart = !Label.Whole.empty();
  ConstructTy &Construct =
      Constructs[KeyTy(Label.Site, IsPart ? Label.Whole : Label.What)];
  TotalTy &Total =
      IsPart ? Construct.Parts[KeyTy(Label.What, Label.Name)] : Construct;
  Total.Time += Duration;
  Total.Bytes += Label.Bytes;
  ++Total.Calls;
}

static std::string describeBytes(uint64_t Bytes) {
  if (Bytes < 10 * KiB)
    return Bytes ? formatText("{0} B", Bytes) : "";
  static constexpr const char *Units[] = {"KiB", "MiB", "GiB",
                                          "TiB", "PiB", "EiB"};
  unsigned Power = llvm::Log2_64(Bytes) / 10;
  return formatText("{0:f1} {1}",
                    static_cast<double>(Bytes) /
                        static_cast<double>(1ULL << 10 * Power),
                    Units[Power - 1]);
}

static auto sortByTime(const auto &Map) {
  auto Sorted = llvm::to_vector(llvm::make_pointer_range(Map));
  llvm::sort(Sorted,
             [](auto *A, auto *B) { return A->second.Time > B->second.Time; });
  return Sorted;
}

void SummaryTy::print() const {
  auto PrintRow = [](const auto &Row, StringRef Indent) {
    const auto &[Key, Total] = Row;
    double Milliseconds =
        std::chrono::duration<double, std::milli>(Total.Time).count();
    std::string Text = formatText("{0}{1} {2}", Indent, Key.first, Key.second);
    trace::printLine(formatText(RowFormat, formatText("{0:f3}", Milliseconds),
                                Total.Calls, describeBytes(Total.Bytes),
                                StringRef(Text).rtrim()));
  };

  trace::printLine(formatText("Backhaul summary of {0} (process {1})",
                              program_invocation_short_name, getpid()));
  trace::printLine(
      formatText(RowFormat, "time (ms)", "calls", "bytes", "source"));
  for (const auto *Construct : sortByTime(Constructs)) {
    PrintRow(*Construct, "");
    for (const auto *Part : sortByTime(Construct->second.Parts))
      PrintRow(*Part, "  ");
  }
}

} // namespace backhaul::profile
