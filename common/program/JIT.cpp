//===- JIT.cpp - Running the JIT's worker ---------------------------------===//

#include "common/program/JIT.h"

#include "Toolchains.h"
#include "common/process/LoadedObject.h"
#include "common/support/Settings.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/MemoryBuffer.h"

#include <array>
#include <climits>
#include <cstring>
#include <dlfcn.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace backhaul::jit {
namespace {

/// An anonymous in-memory file. Unlike a pipe, it never blocks its writer and
/// raises no SIGPIPE.
class MemoryFileTy {
public:
  MemoryFileTy() = default;
  MemoryFileTy(const MemoryFileTy &) = delete;
  ~MemoryFileTy() { close(Descriptor); }

  int get() const { return Descriptor; }

  std::string read() const {
    auto Buffer = llvm::MemoryBuffer::getOpenFile(Descriptor, "", UINT64_MAX);
    return Buffer ? (*Buffer)->getBuffer().str() : "";
  }

private:
  const int Descriptor = memfd_create("backhaul-jit", MFD_CLOEXEC);
};

/// The worker's standard input, output and error.
using StreamsTy = std::array<MemoryFileTy, 3>;

} // namespace

/// The worker executable is in the runtime library's directory. The loader
/// knows that directory's absolute path, which stays valid even if the
/// application has changed its working directory.
static std::string findWorker() {
  std::array<char, PATH_MAX> Folder = {};
  const void *Runtime = LoadedObjectTy::defining(findWorker).getKey();
  dlinfo(const_cast<void *>(Runtime), RTLD_DI_ORIGIN, Folder.data());
  return formatText("{0}/backhaul-jit", Folder.data());
}

/// Passes on only LD_LIBRARY_PATH. The worker needs it to find libLLVM, and
/// must not inherit the application's preloaded libraries, such as this
/// runtime.
static SmallVector<char *, 2> makeEnvironment() {
  SmallVector<char *, 2> Kept;
  for (char **Variable = environ; Variable && *Variable; ++Variable)
    if (StringRef(*Variable).starts_with("LD_LIBRARY_PATH="))
      Kept.push_back(*Variable);
  Kept.push_back(nullptr);
  return Kept;
}

static Expected<pid_t> startWorker(StringRef Architecture,
                                   const StreamsTy &Streams) {
  const auto &Options = settings().JIT;
  std::string Words[] = {findWorker(),
                         Architecture.str(),
                         std::to_string(Options.OptLevel),
                         Options.SkipOpt ? "skip-opt" : "opt",
                         Options.ReplacementModule,
                         Options.PreOptModule,
                         Options.PostOptModule};
  SmallVector<char *, 8> Arguments;
  for (std::string &Word : Words)
    Arguments.push_back(Word.data());
  Arguments.push_back(nullptr);

  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  for (int I = 0; I < std::ssize(Streams); ++I)
    posix_spawn_file_actions_adddup2(&Actions, Streams[I].get(), I);
  pid_t Worker = 0;
  int Failure = posix_spawn(&Worker, Arguments[0], &Actions, nullptr,
                            Arguments.data(), makeEnvironment().data());
  posix_spawn_file_actions_destroy(&Actions);
  if (Failure)
    return makeError("cannot start '{0}': {1}; install it and "
                     "libbackhaul-jit.so beside the runtime",
                     Words[0], llvm::sys::StrError(Failure));
  return Worker;
}

static Error explainFailure(int Status, StringRef Message) {
  constexpr int LibraryMissing = 127;
  if (WIFEXITED(Status) && WEXITSTATUS(Status) == LibraryMissing)
    return makeError("{0}; JIT images need libbackhaul-jit.so and LLVM {1}'s "
                     "shared library (Debian's libllvm{1})",
                     Message, JITRelease);
  if (Message.empty() && WIFSIGNALED(Status))
    return makeError("LLVM stopped at this bitcode: {0}",
                     strsignal(WTERMSIG(Status)));
  return makeError("{0}", Message.empty() ? "LLVM gave no reason" : Message);
}

static Expected<std::string> runWorker(StringRef Bitcode,
                                       StringRef Architecture) {
  const StreamsTy Streams;
  const auto &[Input, Output, Errors] = Streams;
  if (Errors.get() < 0 || pwrite(Input.get(), Bitcode.data(), Bitcode.size(),
                                 0) != std::ssize(Bitcode))
    return makeError("cannot copy it to memory: {0}", llvm::sys::StrError());
  Expected<pid_t> Worker = startWorker(Architecture, Streams);
  if (!Worker)
    return Worker.takeError();
  // If the application reaps children or ignores SIGCHLD, waitpid still returns
  // only after the worker has ended, but without a status. Empty output is then
  // the only sign of failure.
  int Status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, *Worker, &Status, 0);
  std::string PTX = Output.read();
  if (Status != 0 || PTX.empty())
    return explainFailure(Status, StringRef(Errors.read()).trim());
  return PTX;
}

static Expected<std::string> compile(StringRef Bitcode,
                                     StringRef Architecture) {
  if (const std::string &Path = settings().JIT.ReplacementObject;
      !Path.empty()) {
    auto File = llvm::MemoryBuffer::getFile(Path);
    if (!File)
      return makeError(
          "cannot read LIBOMPTARGET_JIT_REPLACEMENT_OBJECT, '{0}': {1}", Path,
          File.getError().message());
    return (*File)->getBuffer().str();
  }
  Expected<std::string> PTX = runWorker(Bitcode, Architecture);
  if (!PTX)
    return makeError("cannot compile the JIT image for {0}: {1}", Architecture,
                     llvm::toString(PTX.takeError()));
  return PTX;
}

Expected<std::vector<char>> CompiledImagesTy::get(StringRef Bitcode,
                                                  StringRef Architecture) {
  std::lock_guard Guard(Lock);
  std::string &Code = ByArchitecture[Architecture];
  if (Code.empty())
    if (Error Err = compile(Bitcode, Architecture).moveInto(Code))
      return Err;
  return std::vector(Code.begin(), Code.end());
}

} // namespace backhaul::jit
