//===- Trace.cpp - Messages on standard error -----------------------------===//

#include "common/support/Trace.h"

#include "common/support/Settings.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringSet.h"

#include <cstdio>
#include <mutex>

namespace backhaul::trace {

// Uses a temporary SettingsTy: calling settings() at load time would fix all
// variables before main() has had a chance to set them.
[[gnu::constructor]] static void readMask() {
  SettingsTy Settings;
  Mask = Settings.DebugLevel ? DebugBit : 0;
  setInfoMask(Settings.InfoMask);
}

void setInfoMask(uint32_t InfoMask) {
  Mask = (InfoMask & ~DebugBit) | (Mask & DebugBit);
}

void printEvent(EventTy Event, int Device, StringRef Text) {
  if (Mask.load(std::memory_order_relaxed) & Event)
    printLine(formatText("{0} device {1} info: {2}",
                         Event == Launch ? "\"PluginInterface\"" : "omptarget",
                         Device, Text));
  else
    printLine(formatText("{0} --> {1}",
                         Event == Launch ? "PluginInterface" : "omptarget",
                         Text));
}

void printLine(StringRef Line) {
  llvm::SmallString<256> Escaped;
  for (unsigned char Character : Line) {
    if (Character < ' ' || Character == 0x7f)
      Escaped += formatText("\\x{0:x-2}", unsigned{Character});
    else
      Escaped += static_cast<char>(Character);
  }
  Escaped += '\n';
  std::fwrite(Escaped.data(), 1, Escaped.size(), stderr);
}

void printWarning(StringRef Text) {
  printLine(formatText("omptarget warning: {0}", Text));
}

void warnOnce(StringRef Cause, StringRef Consequence) {
  struct WarnedTy {
    std::mutex Lock;
    llvm::StringSet<> Causes;
  };
  auto &Warned = immortal<WarnedTy>();
  std::lock_guard Guard(Warned.Lock);
  if (Warned.Causes.insert(Cause).second)
    printWarning(Consequence.empty()
                     ? Cause.str()
                     : formatText("{0} ({1})", Cause, Consequence));
}

void warnOfSettings() {
  for (const std::string &Complaint : settings().Complaints)
    warnOnce(Complaint, "using its default instead");
}

void printError(Error Err) {
  printLine("omptarget error: " + llvm::toString(std::move(Err)));
}

SourceLocationTy::SourceLocationTy(const char *Encoded) {
  StringRef Text(Encoded);
  if (!Text.consume_front(";") || !Text.consume_back(";;"))
    return;
  // Split from the right, since a path may contain a semicolon.
  for (StringRef *Field : {&Column, &Line, &Name})
    std::tie(Text, *Field) = Text.rsplit(';');
  File = Text;
}

SourceLocationTy SourceLocationTy::ofItem(const char *Encoded) {
  SourceLocationTy Location(Encoded);
  std::swap(Location.File, Location.Name);
  return Location;
}

std::string SourceLocationTy::str() const {
  return formatText("{0}:{1}:{2}", File.substr(File.rfind('/') + 1), Line,
                    Column);
}

} // namespace backhaul::trace
