//===- Trace.h - Messages on standard error ---------------------*- C++ -*-===//
//
// LIBOMPTARGET_INFO and LIBOMPTARGET_DEBUG share their call sites. An event is
// an info line if its bit is set, and otherwise a debug line if those are on.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMMON_SUPPORT_TRACE_H
#define BACKHAUL_COMMON_SUPPORT_TRACE_H

#include "common/support/Support.h"

#include <atomic>

namespace backhaul::trace {

/// The bits of LIBOMPTARGET_INFO. The low seven are LLVM's.
enum EventTy : uint32_t {
  DebugOnly = 0,
  Arguments = 0x01,
  MappingExists = 0x02,
  DumpTable = 0x04,
  MappingChanged = 0x08,
  Launch = 0x10,
  Transfer = 0x20,
  EmptyMapping = 0x40,
  ReverseCall = 0x100,
  Registration = 0x200,
};

constexpr uint32_t DebugBit = 1U << 31;

/// The info bits and DebugBit. Relaxed: it guards nothing but output.
inline std::atomic<uint32_t> Mask;

inline bool isEnabled(EventTy Event) {
  return LLVM_UNLIKELY(Mask.load(std::memory_order_relaxed) &
                       (Event | DebugBit));
}

void setInfoMask(uint32_t InfoMask);

void printEvent(EventTy Event, int Device, StringRef Text);

/// Writes one whole line. Control characters, which can only come from users'
/// names and settings, are escaped.
void printLine(StringRef Line);

void printWarning(StringRef Text);
void printError(Error Err);

/// Prints nothing if \p Cause has been printed before.
void warnOnce(StringRef Cause, StringRef Consequence);

/// Warns, once each, of the settings whose values make no sense.
void warnOfSettings();

/// Taken from a ";file;function;line;column;;" string; null is allowed.
struct SourceLocationTy {
  explicit SourceLocationTy(const char *Encoded);
  /// For a list item, whose string is ";expression;file;line;column;;".
  static SourceLocationTy ofItem(const char *Encoded);

  bool isKnown() const { return Line != "0"; }
  /// "file:line:column", without the file's folder.
  std::string str() const;

  StringRef File = "unknown";
  StringRef Name = "unknown";
  StringRef Line = "0";
  StringRef Column = "0";
};

} // namespace backhaul::trace

/// Evaluates its arguments, a format and its values, only if they are printed.
#define BACKHAUL_TRACE(Event, Device, ...)                                     \
  do {                                                                         \
    if (::backhaul::trace::isEnabled(::backhaul::trace::Event))                \
      ::backhaul::trace::printEvent(::backhaul::trace::Event, Device,          \
                                    ::backhaul::formatText(__VA_ARGS__));      \
  } while (false)

#define BACKHAUL_DEBUG(...) BACKHAUL_TRACE(DebugOnly, 0, __VA_ARGS__)

#endif // BACKHAUL_COMMON_SUPPORT_TRACE_H
