//===- Run.cpp - backhaul run ---------------------------------------------===//
//
// The loader reuses any loaded library with the SONAME that a program asks for.
// So a preloaded Backhaul wins over every search path, even over DT_RPATH,
// which LD_LIBRARY_PATH does not.
//
//===----------------------------------------------------------------------===//

#include "common/Trace.h"
#include "utils/backhaul/Commands.h"
#include "utils/backhaul/Program.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"

#include <unistd.h>

namespace backhaul {

/// The user's entries stay first: a sanitizer's library, for one, has to be.
static void appendToList(const char *Variable, const std::string &Entry) {
  StringRef Old = std::getenv(Variable);
  std::string New = Old.empty() ? Entry : formatText("{0}:{1}", Old, Entry);
  setenv(Variable, New.c_str(), /*replace=*/1);
}

static Error preloadRuntime() {
  std::string Folder = getLibraryFolder();
  if (StringRef(Folder).contains(':'))
    return makeError("the loader cannot use '{0}'; move Backhaul to a path "
                     "without a colon",
                     Folder);
  // LD_PRELOAD cannot hold a space. Bare names are the second choice, since a
  // script may replace LD_LIBRARY_PATH.
  bool HasSpace = StringRef(Folder).contains(' ');
  if (HasSpace)
    appendToList("LD_LIBRARY_PATH", Folder);

  // libomp forwards some routines to whatever was loaded after it.
  for (const char *Name : {"libomp.so.5", "preload-libomptarget.so.19.1"}) {
    std::string Path = formatText("{0}/{1}", Folder, Name);
    if (!llvm::sys::fs::exists(Path))
      return makeError("'{0}' is missing; keep bin/ and lib/ together", Path);
    appendToList("LD_PRELOAD", HasSpace ? Name : Path);
  }
  return Error::success();
}

int runProgram(char **Argv) {
  Expected<ProgramTy> Program = ProgramTy::find(*Argv);
  if (!Program)
    return fail(Program.takeError(), NotFound);
  if (Error Err = Program->checkCanUseBackhaul())
    return fail(std::move(Err), CannotUseBackhaul);
  if (Program->needs("libgomp.so.1") && !Program->needs(RuntimeName))
    trace::printLine(formatText(
        "backhaul: warning: '{0}' uses GCC's OpenMP runtime, which Backhaul "
        "does not replace; rebuild it with backhaul-cc",
        Program->getPath()));
  else if (Error Err = preloadRuntime())
    return fail(std::move(Err), CannotUseBackhaul);

  execvp(Program->getPath().c_str(), Argv);
  return fail(makeError("cannot run '{0}': {1}", Program->getPath(),
                        llvm::sys::StrError()),
              CannotExecute);
}

} // namespace backhaul
