//===- Remapping.h - Finding data that is mapped repeatedly -----*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_PROFILE_REMAPPING_H
#define BACKHAUL_COMMON_SUPPORT_PROFILE_REMAPPING_H

#include "common/support/profile/Profile.h"
#include "common/support/profile/Report.h"

#include <map>

namespace backhaul::profile {

/// Adds up what it costs to map a host range that has been mapped before. The
/// cost is the allocation and the copies of each mapping but the first, and is
/// charged to the construct that made the mapping.
class RemappingTy {
public:
  /// Ignores an operation without a host address.
  void add(const LabelTy &Label, DurationTy Duration);

  FindingTy getFinding() const;

private:
  struct ItemTy {
    DurationTy Time{};
  };

  struct SiteTy {
    DurationTy Time{};
    uint64_t NumMappings = 0;
    uint64_t CopiedBytes = 0;
    /// By name. Empty for a program that was built without -g.
    std::map<std::string, ItemTy> Items;
  };

  /// The latest mapping of some host memory, which may have ended since.
  struct RangeTy {
    size_t Size;
    /// Null if this was the first mapping of the range.
    SiteTy *Repeater;
  };
  using RangesTy = std::map<uintptr_t, RangeTy>;

  SiteTy *addMapping(RangesTy &Ranges, const LabelTy &Label);

  std::map<int, RangesTy> RangesByDevice;
  std::map<std::string, SiteTy> Sites;
};

} // namespace backhaul::profile

#endif // BACKHAUL_COMMON_SUPPORT_PROFILE_REMAPPING_H
