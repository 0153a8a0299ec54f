//===- Summary.h - Where the time went --------------------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_PROFILE_SUMMARY_H
#define BACKHAUL_COMMON_SUPPORT_PROFILE_SUMMARY_H

#include "common/support/profile/KernelTable.h"
#include "common/support/profile/Remapping.h"

namespace backhaul::profile {

/// Accumulates time, calls and bytes for each construct and each kernel. Its
/// memory use does not grow with the length of the run.
class SummaryTy {
public:
  void add(const LabelTy &Label, DurationTy Duration);
  KernelTableTy &getKernels() { return Kernels; }

  /// Prints the tables and the advice to standard error. \p Times come from the
  /// ledger.
  void print(const PerTimeUseTy<DurationTy> &Times) const;

private:
  struct TotalTy {
    void add(const LabelTy &Label, DurationTy Duration);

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

  void printUses(const PerTimeUseTy<DurationTy> &Times) const;
  void printConstructs() const;

  PerTimeUseTy<TotalTy> Uses;
  /// Keyed by source location and by kind of construct.
  std::map<KeyTy, ConstructTy> Constructs;
  KernelTableTy Kernels;
  RemappingTy Remapping;
};

} // namespace backhaul::profile

#endif // BACKHAUL_COMMON_SUPPORT_PROFILE_SUMMARY_H
