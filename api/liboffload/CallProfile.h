//===- CallProfile.h - Reporting calls to the profile -----------*- C++ -*-===//

#ifndef BACKHAUL_API_LIBOFFLOAD_CALLPROFILE_H
#define BACKHAUL_API_LIBOFFLOAD_CALLPROFILE_H

#include "api/liboffload/Device.h"
#include "common/device/TimedLaunch.h"
#include "common/support/profile/Profile.h"

namespace backhaul::liboffload {

/// Identifies one call of the API in the user's program.
struct CallerTy {
  /// The name of the function, as a string literal.
  StringRef Name;
  /// Null unless the program has passed its source location.
  const ol_code_location_t *Location;
  const void *ReturnAddress;
};

/// Runs \p Body as a call that the profile shows, unless the call only asks for
/// a property. Use it only if profile::isOn().
Error profileCall(const CallerTy &Caller, function_ref<Error()> Body);

/// Times an operation within the thread's current call, for as long as this
/// object lives. Does nothing while the profile is off.
class CallPartTy {
public:
  explicit CallPartTy(StringRef What, size_t Bytes = 0, StringRef Name = {}) {
    if (profile::isOn())
      begin(What, Bytes, Name);
  }

  /// Call this if the operation has failed, and so has used no bytes.
  void dropBytes() {
    if (Span)
      Span->setBytes(0);
  }

private:
  void begin(StringRef What, size_t Bytes, StringRef Name);

  std::unique_ptr<profile::SpanTy> Span;
};

/// Calls \p Launch, and reports the kernel to the summary. Its time is reported
/// by the first later call that finds it ended. Use this only if
/// profile::hasSummary().
Error timeLaunch(const LaunchDetailsTy &Details, function_ref<Error()> Launch);

} // namespace backhaul::liboffload

#endif // BACKHAUL_API_LIBOFFLOAD_CALLPROFILE_H
