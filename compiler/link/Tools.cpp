//===- Tools.cpp - Running the toolchain's programs -----------------------===//

#include "compiler/link/Tools.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"

#include <list>
#include <unistd.h>

using namespace llvm;

namespace backhaul::link {

// The driver is the parent of this process in both stages.
std::string getDriverFolder() {
  SmallString<128> Driver;
  std::string Link = "/proc/" + std::to_string(getppid()) + "/exe";
  if (std::error_code Problem = sys::fs::real_path(Link, Driver))
    Check(createFileError(Link, Problem));
  return sys::path::parent_path(Driver).str();
}

std::string pathOfLLVMTool(StringRef Name) {
  std::string Folder = getDriverFolder();
  std::string Path = (Folder + "/" + Name).str();
  if (!sys::fs::can_execute(Path))
    Check(createStringError("the compiler's folder '" + Folder + "' lacks " +
                            Name + "; install it there"));
  return Path;
}

void checkRelease() {
  std::string Log = createTemporary("log");
  runTool(pathOfLLVMTool("clang"), {"-dumpversion"}, Log);
  std::string Own = std::to_string(LLVM_VERSION_MAJOR);
  std::string Version = readFile(Log);
  if (StringRef Release = StringRef(Version).split('.').first; Release != Own)
    Check(createStringError(
        "this configuration file of Backhaul's is for LLVM " + Own +
        ", but the compiler is LLVM " + Release +
        "; 'backhaul info' lists the releases that have one"));
}

std::string pathOfOwnFile(StringRef Name) {
  // This program is in the subfolder `link`.
  std::string Self = sys::fs::getMainExecutable(nullptr, nullptr);
  return (sys::path::parent_path(sys::path::parent_path(Self)) + "/" + Name)
      .str();
}

int runTool(StringRef Program, const ArgumentsTy &Arguments, StringRef Log) {
  SmallVector<StringRef> Command = {Program};
  append_range(Command, Arguments);
  std::string ResponseFile;
  if (!sys::commandLineFitsWithinSystemLimits(Program, Command)) {
    std::string Text;
    raw_string_ostream Stream(Text);
    for (StringRef Argument : Arguments) {
      sys::printArg(Stream, Argument, /*Quote=*/true);
      Stream << '\n';
    }
    std::string Path = createTemporary("rsp");
    writeFile(Path, Text);
    ResponseFile = "@" + Path;
    Command = {Program, ResponseFile};
  }
  SmallVector<std::optional<StringRef>, 3> Redirects;
  if (!Log.empty())
    Redirects = {std::nullopt, Log, Log};
  std::string Problem;
  int Status =
      sys::ExecuteAndWait(Program, Command, std::nullopt, Redirects,
                          /*SecondsToWait=*/0, /*MemoryLimit=*/0, &Problem);
  if (Status < 0)
    Check(createStringError("'" + Program + "' failed: " + Problem));
  return Status;
}

ArgumentsTy takeValues(ArgumentsTy &Arguments, StringRef Prefix) {
  ArgumentsTy Values;
  std::erase_if(Arguments, [&](StringRef Argument) {
    if (!Argument.consume_front(Prefix))
      return false;
    Values.push_back(Argument.str());
    return true;
  });
  return Values;
}

std::string readFile(StringRef Path) {
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    Check(createFileError(Path, Buffer.getError()));
  return (*Buffer)->getBuffer().str();
}

void writeFile(StringRef Path, StringRef Contents) {
  Check(writeToOutput(Path, [&](raw_ostream &Stream) {
    Stream << Contents;
    return Error::success();
  }));
}

std::string createTemporary(StringRef Extension) {
  static std::list<FileRemover> Removers;
  SmallString<128> Path;
  if (std::error_code Problem =
          sys::fs::createTemporaryFile("backhaul", Extension, Path))
    Check(createStringError("cannot create a temporary file: " +
                            Problem.message()));
  Removers.emplace_back(Path);
  sys::RemoveFileOnSignal(Path);
  return Path.str().str();
}

} // namespace backhaul::link
