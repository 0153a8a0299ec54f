//===- Report.h - The shared parts of the summary's tables ------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_PROFILE_REPORT_H
#define BACKHAUL_COMMON_SUPPORT_PROFILE_REPORT_H

#include "common/support/Backoff.h"
#include "common/support/Trace.h"

#include <vector>

namespace backhaul::profile {

/// Formats a time in milliseconds, without the unit.
std::string describeTime(DurationTy Time);

/// Returns an empty string for zero.
std::string describeBytes(uint64_t Bytes);

template <typename... ArgsTy>
void printRow(const char *Format, const ArgsTy &...Args) {
  trace::printLine(StringRef(formatText(Format, Args...)).rtrim(' '));
}

/// Returns pointers to the entries of a map whose values have a Time, with the
/// longest time first.
auto sortByTime(const auto &Map) {
  auto Sorted = llvm::to_vector(llvm::make_pointer_range(Map));
  llvm::sort(Sorted,
             [](auto *A, auto *B) { return A->second.Time > B->second.Time; });
  return Sorted;
}

/// One kind of waste, and the places in the program that have it.
struct FindingTy {
  struct PlaceTy {
    DurationTy Time;
    std::string Text;
  };

  /// Says what is wrong and what to do about it, in one or more lines.
  StringRef Advice;
  /// The most expensive place comes first.
  std::vector<PlaceTy> Places = {};
};

/// Prints each finding whose places cost at least \p Threshold together.
void printFindings(ArrayRef<FindingTy> Findings, DurationTy Threshold);

} // namespace backhaul::profile

#endif // BACKHAUL_COMMON_SUPPORT_PROFILE_REPORT_H
