//===- Summary.h - Totals for each source line ------------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_PROFILE_SUMMARY_H
#define BACKHAUL_COMMON_SUPPORT_PROFILE_SUMMARY_H

#include "common/support/profile/Profile.h"

#include <map>

namespace backhaul::profile {

/// Accumulates time, calls and bytes for each construct. Its memory use grows
/// with the number of constructs, not with the length of the run.
class SummaryTy {
public:
  void add(const LabelTy &Label, DurationTy Duration);

  /// Prints the totals to standard error, most expensive first.
  void print() const;

private:
  struct TotalTy {
    DurationTy Time{};
    uint64_t Calls = 0;
    uint64_t Bytes = 0;
  };
  /// The two strings that identify a row.
  using KeyTy = std::pair<std::string, std::string>;

  struct ConstructTy : TotalTy {
    /// Keyed by the operation and by the name of its variable or kernel.
    std::map<KeyTy, TotalTy> Parts;
  };

  /// Keyed by source location and by kind of construct.
  std::map<KeyTy, ConstructTy> Constructs;
};

} // namespace backhaul::profile

#endif // BACKHAUL_COMMON_SUPPORT_PROFILE_SUMMARY_H
