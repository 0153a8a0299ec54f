//===- KernelTable.h - Totals for each kernel -------------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_PROFILE_KERNELTABLE_H
#define BACKHAUL_COMMON_SUPPORT_PROFILE_KERNELTABLE_H

#include "common/support/profile/Profile.h"
#include "common/support/profile/Report.h"

#include <map>

namespace backhaul::profile {

/// The summary's table of kernels, and its advice about them.
class KernelTableTy {
public:
  void addLaunch(KernelLaunchTy Launch);
  void addTime(const std::string &Symbol, DurationTy Time);

  /// Prints nothing if no kernel has been launched.
  void print() const;
  SmallVector<FindingTy> getFindings() const;

private:
  struct RowTy {
    /// The launch with the most threads stands for all of them.
    KernelLaunchTy Largest;
    uint64_t NumLaunches = 0;
    /// The time on the device, and how many launches it covers.
    DurationTy Time{};
    uint64_t NumTimed = 0;
  };

  /// Keyed by the kernel's symbol.
  std::map<std::string, RowTy> Rows;
};

} // namespace backhaul::profile

#endif // BACKHAUL_COMMON_SUPPORT_PROFILE_KERNELTABLE_H
