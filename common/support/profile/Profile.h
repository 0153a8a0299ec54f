//===- Profile.h - Timing what the program asks for -------------*- C++ -*-===//
//
// A SpanTy times one operation, and reports it to each enabled output: the
// timeline file, the summary and NVTX.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMMON_SUPPORT_PROFILE_PROFILE_H
#define BACKHAUL_COMMON_SUPPORT_PROFILE_PROFILE_H

#include "common/support/KernelFacts.h"
#include "common/support/profile/Ledger.h"

#include <atomic>

namespace backhaul::profile {

/// Whether any output is enabled. Relaxed loads are enough: spans reach the
/// outputs through a function-local static, whose initialisation synchronises.
inline std::atomic<bool> IsOn;

inline bool isOn() {
  return LLVM_UNLIKELY(IsOn.load(std::memory_order_relaxed));
}

/// Whether the summary is among the outputs.
inline std::atomic<bool> HasSummary;

inline bool hasSummary() {
  return isOn() && HasSummary.load(std::memory_order_relaxed);
}

/// Opens the outputs that the settings ask for, on the first call. The caller
/// must hold the loader's lock, since this may load a profiler's library.
void start();

/// Prints the summary and closes the timeline. Later spans are dropped.
void finish();

/// The kinds of operation that the summary tells apart.
namespace what {
constexpr StringRef Kernel = "kernel";
constexpr StringRef ToDevice = "to device";
constexpr StringRef FromDevice = "from device";
constexpr StringRef BetweenDevices = "between devices";
constexpr StringRef Allocate = "allocate";
constexpr StringRef Startup = "start-up";
constexpr StringRef ImageLoad = "image load";
constexpr StringRef Wait = "wait";
} // namespace what

/// Describes the operation that a span times.
struct LabelTy {
  TimeUseTy getUse() const;

  /// The kind of operation, as a string literal such as "target" or "to
  /// device".
  StringRef What;
  /// The operation's location in the user's program.
  std::string Site;
  /// The name of the variable or kernel, if any.
  std::string Name = {};
  int Device = -1;
  size_t Bytes = 0;
  /// The What of the enclosing construct or routine, if the span is part of
  /// one.
  StringRef Whole = {};
  /// Whether the span may overlap its thread's other spans, or end on another
  /// thread.
  bool IsDeferred = false;
  /// The data's address on the host, if the span makes a mapping or is one of
  /// the copies that go with making and removing it.
  uintptr_t HostAddress = 0;
};

/// Times an operation from construction to destruction. Create one only if
/// isOn().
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

struct KernelLaunchTy {
  std::string Symbol;
  std::string Site;
  KernelFactsTy Facts;
  /// These two are zero if the device has no grid.
  uint64_t NumBlocks = 0;
  uint64_t BlockSize = 0;
  /// The percentage of a multiprocessor's threads that the kernel's blocks can
  /// fill.
  std::optional<uint32_t> Occupancy = {};
};

/// These add to the summary's table of kernels.
void addLaunch(KernelLaunchTy Launch);
void addDeviceTime(const std::string &Symbol, DurationTy Time);

/// Names the call that returns to \p ReturnAddress, in a form that suits
/// addr2line: "app+0x1f3c".
std::string describeCall(const void *ReturnAddress);

} // namespace backhaul::profile

#endif // BACKHAUL_COMMON_SUPPORT_PROFILE_PROFILE_H
