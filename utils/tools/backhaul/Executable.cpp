//===- Executable.cpp - Whether a program can use Backhaul ----------------===//

#include "utils/tools/backhaul/Executable.h"

#include "common/program/Image.h"
#include "utils/tools/backhaul/Binary.h"
#include "utils/tools/backhaul/Installation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <sys/xattr.h>
#include <unistd.h>

namespace fs = llvm::sys::fs;

namespace backhaul {

/// Runs ldd, because only the dynamic loader knows all of its search rules.
static Expected<std::vector<LibraryTy>> listLibraries(StringRef Path) {
  llvm::SmallString<128> Output;
  if (std::error_code Code = fs::createTemporaryFile("ldd", "txt", Output))
    return makeError("cannot create a temporary file: {0}; check TMPDIR",
                     Code.message());
  llvm::FileRemover Remover(Output);
  // For a script or a static program, ldd fails and lists nothing, which is the
  // right result. LD_DEBUG would change the format of its output.
  llvm::sys::ExecuteAndWait(
      "/usr/bin/env", {"env", "--unset=LD_DEBUG", "/usr/bin/ldd", "--", Path},
      std::nullopt, {StringRef(), Output.str(), StringRef()});
  auto Listing = llvm::MemoryBuffer::getFile(Output);
  if (!Listing)
    return llvm::createFileError(Output, Listing.getError());

  std::vector<LibraryTy> Libraries;
  for (StringRef Line : llvm::split((*Listing)->getBuffer(), '\n')) {
    // "NAME => PATH (0x...)", "NAME => not found" or "PATH (0x...)"
    auto [Entry, Address] = Line.trim().rsplit(" (0x");
    auto [Name, Found] = Entry.split(" => ");
    if (Name.contains('/'))
      Libraries.push_back({Name.rsplit('/').second.str(), Name.str()});
    else if (!Found.empty())
      Libraries.push_back({Name.str(), Address.empty() ? "" : Found.str()});
  }
  return Libraries;
}

Expected<ExecutableTy> ExecutableTy::find(StringRef Name) {
  ExecutableTy Program;
  if (!Name.empty())
    if (auto Found = llvm::sys::findProgramByName(Name))
      Program.Path = *Found;
  if (!fs::exists(Program.Path))
    return llvm::createStringError(
        std::make_error_code(std::errc::no_such_file_or_directory),
        formatText(!Name.contains('/') && fs::exists(Name)
                       ? "'{0}' is not in PATH; write ./{0}"
                       : "'{0}' was not found",
                   Name));
  if (Error Err = listLibraries(Program.Path).moveInto(Program.Libraries))
    return Err;
  return Program;
}

std::vector<StringRef> ExecutableTy::getFiles() const {
  std::vector<StringRef> Files = {Path};
  for (const LibraryTy &Library : Libraries)
    if (!Library.Path.empty())
      Files.emplace_back(Library.Path);
  return Files;
}

bool ExecutableTy::needs(StringRef LibraryName) const {
  return llvm::any_of(Libraries, [&](const LibraryTy &Library) {
    return Library.Name == LibraryName;
  });
}

bool ExecutableTy::lacks(StringRef LibraryName) const {
  return llvm::any_of(Libraries, [&](const LibraryTy &Library) {
    return Library.Name == LibraryName && Library.Path.empty();
  });
}

/// Returns Backhaul's file for \p Library, or null if Backhaul has none.
static const PartTy *findPart(const LibraryTy &Library) {
  for (const PartTy &Filter : part::Filters)
    if (Library.Name == Filter.File)
      return &Filter;
  return Library.Name == part::Runtime.File ? &part::Runtime : nullptr;
}

bool ExecutableTy::needsRuntime() const {
  return llvm::any_of(Libraries, findPart);
}

bool ExecutableTy::findsRuntime() const {
  return needsRuntime() &&
         llvm::all_of(Libraries, [](const LibraryTy &Library) {
           const PartTy *Part = findPart(Library);
           return !Part || fs::equivalent(Library.Path, Part->getPath());
         });
}

Error ExecutableTy::checkFindsOtherLibraries() const {
  for (const LibraryTy &Library : Libraries)
    if (Library.Path.empty() && !findPart(Library) &&
        Library.Name != BACKHAUL_LIBOMP_NAME)
      return makeError("'{0}' needs {1}, which the loader does not find; add "
                       "its folder to LD_LIBRARY_PATH",
                       Path, Library.Name);
  return Error::success();
}

/// Whether the program will run in secure-execution mode, in which the loader
/// ignores the paths in LD_PRELOAD.
static bool changesPrivileges(const std::string &Path) {
  fs::file_status Status;
  if (fs::status(Path, Status))
    return false;
  fs::perms Mode = Status.permissions();
  bool HasCapabilities =
      getxattr(Path.c_str(), "security.capability", nullptr, 0) > 0;
  return ((Mode & fs::set_uid_on_exe) && Status.getUser() != getuid()) ||
         ((Mode & fs::set_gid_on_exe) && Status.getGroup() != getgid()) ||
         (HasCapabilities && getuid() != 0);
}

Error ExecutableTy::checkLibrary(const LibraryTy &Library) const {
  StringRef Name = Library.Name;
  if (const PartTy *Part = findPart(Library))
    return Part->check();
  if (Name == StockRuntime16 && needsRuntime())
    return makeError("'{0}' needs both {1} and a newer runtime; rebuild all "
                     "its parts with one clang",
                     Path, Name);
  if (Name == StockRuntime16)
    return part::PluginFile.check();
  if (Name.starts_with("libomptarget.so") ||
      Name.starts_with("libLLVMOffload.so"))
    return makeError("'{0}' needs {1}, a version that Backhaul does not stand "
                     "in for; rebuild it with clang {2}",
                     Path, Name, BACKHAUL_RELEASES_TEXT);
  return Error::success();
}

Error ExecutableTy::checkCanUseBackhaul() const {
  for (const LibraryTy &Library : Libraries)
    if (Error Err = checkLibrary(Library))
      return Err;
  if (changesPrivileges(Path) && !findsRuntime())
    return makeError("'{0}' is set-uid, set-gid or has capabilities, so the "
                     "loader will not preload Backhaul; run a plain copy, or "
                     "link it with backhaul-cc",
                     Path);
  return Error::success();
}

/// Tests \p Condition on an ELF file. The result is true for any other file,
/// such as a script, because nothing is known about it.
static bool mayHold(StringRef Path, bool (*Condition)(const BinaryTy &)) {
  std::optional<BinaryTy> Binary =
      llvm::expectedToStdOptional(BinaryTy::read(Path));
  return !Binary || Condition(*Binary);
}

static bool hasGPUImage(const BinaryTy &Binary) {
  return llvm::any_of(Binary.Images, [](StringRef Bytes) {
    auto Image = llvm::expectedToStdOptional(ImageTy::identify(Bytes));
    return !Image || Image->getKind() != ImageTy::KindTy::Host;
  });
}

static bool startsOtherCode(const BinaryTy &Binary) {
  return llvm::any_of(Binary.Imports, [](StringRef Name) {
    return Name.starts_with("exec") || Name.starts_with("posix_spawn") ||
           llvm::is_contained(
               {"dlopen", "dlmopen", "fexecve", "popen", "system"}, Name);
  });
}

Error ExecutableTy::checkMayUseBackhaul() const {
  if (needsRuntime())
    return Error::success();
  auto AnyFile = [&](bool (*Condition)(const BinaryTy &)) {
    // Skip libomp, which calls dlopen only to load OMPT tools.
    return llvm::any_of(getFiles(), [&](StringRef File) {
      return !llvm::sys::path::filename(File).starts_with("libomp.so") &&
             mayHold(File, Condition);
    });
  };
  if (needs(StockRuntime16))
    return AnyFile(hasGPUImage)
               ? Error::success()
               : makeError("'{0}' has no GPU image, and under LLVM 16 Backhaul "
                           "serves only the GPU; rebuild it with backhaul-cc",
                           Path);
  if (usesGCCRuntime())
    return makeError("'{0}' uses GCC's OpenMP runtime, which Backhaul does not "
                     "replace; rebuild it with backhaul-cc",
                     Path);
  if (AnyFile(startsOtherCode))
    return Error::success();
  if (Libraries.empty())
    return makeError("'{0}' is not linked dynamically, so it cannot load "
                     "Backhaul; link it without -static",
                     Path);
  return makeError("'{0}' does not offload; build it with -fopenmp and an "
                   "option that `backhaul info` shows",
                   Path);
}

} // namespace backhaul
