//===- Report.cpp - The shared parts of the summary's tables --------------===//

#include "common/support/profile/Report.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

namespace backhaul::profile {

std::string describeTime(DurationTy Time) {
  return formatText("{0:f3}",
                    std::chrono::duration<double, std::milli>(Time).count());
}

std::string describeBytes(uint64_t Bytes) {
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

static DurationTy sumTimes(ArrayRef<FindingTy::PlaceTy> Places) {
  DurationTy Sum{};
  for (const FindingTy::PlaceTy &Place : Places)
    Sum += Place.Time;
  return Sum;
}

static void printFinding(const FindingTy &Finding) {
  constexpr size_t MaxPlaces = 5;
  constexpr const char *Format = "{0,12}    {1}";
  std::string Total = describeTime(sumTimes(Finding.Places));
  for (StringRef Line : llvm::split(Finding.Advice, '\n'))
    printRow("{0,12}  {1}", std::exchange(Total, ""), Line);
  ArrayRef Places = Finding.Places;
  for (const auto &[Time, Text] : Places.take_front(MaxPlaces))
    printRow(Format, describeTime(Time), Text);
  if (Places.size() > MaxPlaces)
    printRow(Format, describeTime(sumTimes(Places.drop_front(MaxPlaces))),
             formatText("and {0} more", Places.size() - MaxPlaces));
}

void printFindings(ArrayRef<FindingTy> Findings, DurationTy Threshold) {
  std::multimap<DurationTy, const FindingTy *, std::greater<>> Costly;
  for (const FindingTy &Finding : Findings)
    if (DurationTy Time = sumTimes(Finding.Places);
        !Finding.Places.empty() && Time >= Threshold)
      Costly.emplace(Time, &Finding);
  if (Costly.empty())
    return;
  trace::printLine("");
  printRow("{0,12}  {1}", "time (ms)", "advice");
  for (auto [Time, Finding] : Costly)
    printFinding(*Finding);
}

} // namespace backhaul::profile
