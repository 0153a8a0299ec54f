//===- Profile.h - Timing what the program asks for -------------*- C++ -*-===//
//
// One span feeds whichever are on of the timeline, the summary and NVTX.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMMON_SUPPORT_PROFILE_PROFILE_H
#define BACKHAUL_COMMON_SUPPORT_PROFILE_PROFILE_H

#include "common/support/Backoff.h"
#include "common/support/Support.h"

#include <atomic>

namespace backhaul::profile {

/// Relaxed: a span that sees it set finds the outputs by a guarded static.
inline std::atomic<bool> IsOn;

inline bool isOn() {
  return LLVM_UNLIKELY(IsOn.load(std::memory_order_relaxed));
}

/// Opens the outputs that the settings ask for, on the first call. The caller
/// holds the loader's lock, since this may load a profiler's library.
void start();

/// Completes the outputs. Later spans are dropped.
void finish();

struct LabelTy {
  /// A literal: "target" or "to device".
  StringRef What;
  /// Where in the program.
  std::string Site;
  /// Of the variable or kernel, if any.
  std::string Name = {};
  int Device = -1;
  size_t Bytes = 0;
  /// What the construct or routine is that it is a part of, if any.
  StringRef Whole = {};
  /// Whether it may overlap the thread's other spans, or end on another thread.
  bool IsDeferred = false;
};

/// Lasts from its construction to its destruction. Make one only if isOn().
class SpanTy {
public:
  explicit SpanTy(LabelTy Label);
  SpanTy(const SpanTy &) = delete;
  ~SpanTy();

  const LabelTy &getLabel() const { return Label; }
  void setBytes(size_t Bytes) { Label.Bytes = Bytes; }

private:
  LabelTy Label;
  uint64_t NvtxRange = 0;
  ClockTy::time_point Start;
};

/// Names the code before \p ReturnAddress as addr2line takes it: "app+0x1f3c".
std::string describeCall(const void *ReturnAddress);

} // namespace backhaul::profile

#endif // BACKHAUL_COMMON_SUPPORT_PROFILE_PROFILE_H
