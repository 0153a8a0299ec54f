//===- Trace.h - Messages on standard error ---------------------*- C++ -*-===//
//
// LIBOMPTARGET_INFO and LIBOMPTARGET_DEBUG share their call sites. An event is
// printed as an info line if its bit is set in LIBOMPTARGET_INFO, and otherwise
// as a debug line if LIBOMPTARGET_DEBUG is on.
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

/// The enabled EventTy bits, and DebugBit. Relaxed loads are enough, since the
/// mask controls only output.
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

/// Warns once about each setting that has an invalid value.
void warnOfSettings();

/// A source location, parsed from clang's ";file;function;line;column;;"
/// string. A null string gives an unknown location.
struct SourceLocationTy {
  explicit SourceLocationTy(const char *Encoded);
  /// Parses the name of a map item, which is ";expression;file;line;column;;".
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

/// Prints an event. The variadic arguments, a format and its values, are
/// evaluated only if the event is enabled.
#define BACKHAUL_TRACE(Event, Device, ...)                                     \
  do {                                                                         \
    if (::backhaul::trace::isEnabled(::backhaul::trace::Event))                \
      ::backhaul::trace::printEvent(::backhaul::trace::Event, Device,          \
                                    ::backhaul::formatText(__VA_ARGS__));      \
  } while (false)

#define BACKHAUL_DEBUG(...) BACKHAUL_TRACE(DebugOnly, 0, __VA_ARGS__)

#endif // BACKHAUL_COMMON_SUPPORT_TRACE_H
