//===- Run.cpp - backhaul run ---------------------------------------------===//
//
// The dynamic loader reuses an already loaded library if it has the SONAME that
// a program asks for. Preloading Backhaul therefore overrides every search
// path, including DT_RPATH, which LD_LIBRARY_PATH cannot override. A program
// keeps the libomp that it was linked with, and gets Backhaul's only if the
// loader does not find its own.
//
//===----------------------------------------------------------------------===//

#include "common/support/Trace.h"
#include "utils/tools/backhaul/Commands.h"
#include "utils/tools/backhaul/Executable.h"
#include "utils/tools/backhaul/Installation.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/Path.h"

#include <unistd.h>

namespace backhaul {

/// Sets a colon-separated variable. It avoids an empty entry, which the loader
/// would read as the current directory.
static void setList(const char *Variable, StringRef Front, StringRef Back) {
  StringRef Separator = Front.empty() || Back.empty() ? "" : ":";
  setenv(Variable, (Front + Separator + Back).str().c_str(), /*replace=*/1);
}

/// Keeps the user's entries first, as a sanitizer's runtime requires.
static void appendToList(const char *Variable, StringRef Entry) {
  setList(Variable, std::getenv(Variable), Entry);
}

static void warn(const llvm::Twine &Text) {
  trace::printLine(("backhaul: warning: " + Text).str());
}

static Error preloadRuntime(const ExecutableTy &Program) {
  if (Error Err = part::Runtime.check())
    return Err;
  // An entry of LD_PRELOAD cannot contain a space. In that case, preload bare
  // names and find them through LD_LIBRARY_PATH. Full paths are preferred,
  // because a script may overwrite LD_LIBRARY_PATH.
  std::string Folder = getLibraryFolder();
  bool HasSpace = StringRef(Folder).contains(' ');
  if (HasSpace)
    appendToList("LD_LIBRARY_PATH", Folder);

  auto Preload = [&](const std::string &Name) {
    appendToList("LD_PRELOAD",
                 HasSpace ? Name : formatText("{0}/{1}", Folder, Name));
  };
  if (Program.lacks(BACKHAUL_LIBOMP_NAME))
    Preload(BACKHAUL_LIBOMP_NAME);
  // Preload every filter, because the program may later open a library or start
  // a process that needs any of them.
  for (const PartTy &Filter : part::Filters)
    if (Filter.isPresent())
      Preload("preload-" + Filter.File.str());
  return Error::success();
}

static Error prepareLoader(const ExecutableTy &Program) {
  if (StringRef(getLibraryFolder()).find_first_of(":;") != StringRef::npos)
    return makeError("the loader cannot use '{0}'; move Backhaul to a path "
                     "without a colon or semicolon",
                     getLibraryFolder());
  if (Program.needs(StockRuntime16)) {
    // LLVM 16's libomptarget opens its plugins by bare name, and its own folder
    // is searched after LD_LIBRARY_PATH.
    setList("LD_LIBRARY_PATH",
            llvm::sys::path::parent_path(part::PluginFile.getPath()),
            std::getenv("LD_LIBRARY_PATH"));
    return Error::success();
  }
  if (Program.usesGCCRuntime() && !Program.needsRuntime())
    return Error::success();
  return preloadRuntime(Program);
}

int runProgram(char **Argv, bool WantsSummary) {
  Expected<ExecutableTy> Program = ExecutableTy::find(*Argv);
  if (!Program)
    return fail(Program.takeError(), NotFound);
  if (Error Err = Program->checkCanUseBackhaul())
    return fail(std::move(Err), CannotUseBackhaul);
  if (Error Err = Program->checkMayUseBackhaul())
    warn(llvm::toString(std::move(Err)));
  if (Error Err = prepareLoader(*Program))
    return fail(std::move(Err), CannotUseBackhaul);

  if (WantsSummary && Program->needs(StockRuntime16))
    warn("there is no summary under LLVM 16, whose own runtime maps the data");
  else if (WantsSummary)
    setenv("BACKHAUL_SUMMARY", "1", /*replace=*/1);

  execvp(Program->getPath().c_str(), Argv);
  return fail(makeError("cannot run '{0}': {1}", Program->getPath(),
                        llvm::sys::StrError()),
              CannotExecute);
}

} // namespace backhaul
