//===- Summary.h - Totals for each source line ------------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_PROFILE_SUMMARY_H
#define BACKHAUL_COMMON_SUPPORT_PROFILE_SUMMARY_H

#include "common/support/profile/Profile.h"

#include <map>

namespace backhaul::profile {

/// Its size depends on the program's text, not on the length of the run.
class SummaryTy {
public:
  void add(const LabelTy &Label, DurationTy Duration);

  /// To standard error, dearest first.
  void print() const;

private:
  struct TotalTy {
    DurationTy Time{};
    uint64_t Calls = 0;
    uint64_t Bytes = 0;
  };
  /// Two words that tell rows apart.
  using KeyTy = std::pair<std::string, std::string>;

  struct ConstructTy : TotalTy {
    /// By what was done, and to which variable or kernel.
    std::map<KeyTy, TotalTy> Parts;
  };

  /// By place and kind.
  std::map<KeyTy, ConstructTy> Constructs;
};

} // namespace backhaul::profile

#endif // BACKHAUL_COMMON_SUPPORT_PROFILE_SUMMARY_H
