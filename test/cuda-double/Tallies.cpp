//===- Tallies.cpp - Counters that tests can read -------------------------===//

#include "test/cuda-double/Tallies.h"

#include "test/cuda-double/Driver.h"

#include "llvm/ADT/StringMap.h"

#include <cstdio>

namespace backhaul::cuda_double {

static llvm::StringMap<int64_t> &tallies() {
  return immortal<llvm::StringMap<int64_t>>();
}

void tally(StringRef Name, int64_t Change) { tallies()[Name] += Change; }

void printLine(StringRef Text) {
  std::fputs(formatText("cuda-double: {0}\n", Text).c_str(), stderr);
}

void report() {
  if (!options().Reports || driver().Phase == PhaseTy::Forked)
    return;
  std::lock_guard Guard(driver().Lock);
  SmallVector<StringRef> Names(tallies().keys());
  llvm::sort(Names);
  for (StringRef Name : Names)
    printLine(formatText("{0} = {1}", Name, tallies().lookup(Name)));
}

extern "C" [[gnu::visibility("default")]] int64_t
cudaDoubleCount(const char *Name) {
  std::lock_guard Guard(driver().Lock);
  return tallies().lookup(Name);
}

} // namespace backhaul::cuda_double
