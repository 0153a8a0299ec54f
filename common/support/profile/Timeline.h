//===- Timeline.h - A trace file that Perfetto opens ------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_PROFILE_TIMELINE_H
#define BACKHAUL_COMMON_SUPPORT_PROFILE_TIMELINE_H

#include "common/support/profile/Profile.h"

#include "llvm/Support/JSON.h"

namespace backhaul::profile {

/// Writes events in Chrome's JSON trace format as they come, so that a long run
/// takes no more memory than a short one.
class TimelineTy {
public:
  /// If another process, such as another MPI rank, is already writing \p Path,
  /// adds this process's ID to the file name.
  static Expected<std::unique_ptr<TimelineTy>> open(StringRef Path);

  void add(const LabelTy &Label, ClockTy::time_point Start,
           DurationTy Duration);
  Error close();

private:
  TimelineTy(std::string Path, int Descriptor);

  void addEvent(const LabelTy &Label, StringRef Phase, ClockTy::time_point Time,
                function_ref<void()> AddFields);

  const std::string Path;
  const int Process;
  llvm::raw_fd_ostream File;
  llvm::json::OStream Json{File};
  int64_t NumDeferred = 0;
};

} // namespace backhaul::profile

#endif // BACKHAUL_COMMON_SUPPORT_PROFILE_TIMELINE_H
