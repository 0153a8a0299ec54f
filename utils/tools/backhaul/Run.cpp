//===- Run.cpp - backhaul run ---------------------------------------------===//
//
// The loader reuses any loaded library with the SONAME that a program asks for.
// So a preloaded Backhaul wins over every search path, even over DT_RPATH,
// which LD_LIBRARY_PATH does not.
//
//===----------------------------------------------------------------------===//

#include "common/support/Trace.h"
#include "utils/tools/backhaul/Commands.h"
#include "utils/tools/backhaul/Installation.h"
#include "utils/tools/backhaul/Program.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <unistd.h>

namespace backhaul {

/// An empty entry would stand for the working folder.
static void setList(const char *Variable, StringRef Front, StringRef Back) {
  StringRef Separator = Front.empty() || Back.empty() ? "" : ":";
  setenv(Variable, (Front + Separator + Back).str().c_str(), /*replace=*/1);
}

/// The user's entries stay first: a sanitizer's library, for one, has to be.
static void appendToList(const char *Variable, StringRef Entry) {
  setList(Variable, std::getenv(Variable), Entry);
}

static void warn(const llvm::Twine &Text) {
  trace::printLine(("backhaul: warning: " + Text).str());
}

static std::vector<std::string> listPreloads(const ProgramTy &Program) {
  std::vector<std::string> Names;
  // libomp forwards some routines to whatever was loaded after it. It would
  // also take over from libgomp, which is not for this command to decide.
  if (!Program.usesGCCRuntime() || Program.needs("libomp.so.5"))
    Names.emplace_back("libomp.so.5");
  // All of them, for whatever the program opens or starts later.
  for (const PartTy &Filter : part::Filters)
    if (Filter.isPresent())
      Names.push_back("preload-" + Filter.File.str());
  return Names;
}

static Error preloadRuntime(const ProgramTy &Program) {
  if (Error Err = part::Runtime.check())
    return Err;
  // LD_PRELOAD cannot hold a space. Bare names are the second choice, since a
  // script may replace LD_LIBRARY_PATH.
  std::string Folder = getLibraryFolder();
  bool HasSpace = StringRef(Folder).contains(' ');
  if (HasSpace)
    appendToList("LD_LIBRARY_PATH", Folder);

  for (const std::string &Name : listPreloads(Program)) {
    std::string Path = formatText("{0}/{1}", Folder, Name);
    if (!llvm::sys::fs::exists(Path))
      return makeError("'{0}' is missing, or is a link to a file that is; "
                       "install Backhaul and libomp5-19 on this machine",
                       Path);
    appendToList("LD_PRELOAD", HasSpace ? Name : Path);
  }
  return Error::success();
}

static Error prepareLoader(const ProgramTy &Program) {
  if (StringRef(getLibraryFolder()).find_first_of(":;") != StringRef::npos)
    return makeError("the loader cannot use '{0}'; move Backhaul to a path "
                     "without a colon or semicolon",
                     getLibraryFolder());
  if (Program.needs(StockRuntime16)) {
    // LLVM 16 opens its plugins by name, and looks beside itself last.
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
  Expected<ProgramTy> Program = ProgramTy::find(*Argv);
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
