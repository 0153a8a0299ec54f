//===- Program.cpp - What a program's files say about offloading ----------===//

#include "utils/backhaul/Program.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

#include <sys/xattr.h>
#include <unistd.h>

namespace fs = llvm::sys::fs;
using llvm::object::OffloadBinary;

namespace backhaul {

/// Only the loader knows all its search rules, so this asks it.
static Expected<std::vector<LibraryTy>> listLibraries(StringRef Path) {
  llvm::SmallString<128> Output;
  if (std::error_code Code = fs::createTemporaryFile("ldd", "txt", Output))
    return makeError("cannot create a temporary file: {0}; check TMPDIR",
                     Code.message());
  llvm::FileRemover Remover(Output);
  // ldd fails, and lists nothing, for a script or a static program.
  llvm::sys::ExecuteAndWait("/usr/bin/ldd", {"ldd", "--", Path}, std::nullopt,
                            {StringRef(), Output.str(), StringRef()});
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

Expected<ProgramTy> ProgramTy::find(StringRef Name) {
  ProgramTy Program;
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

bool ProgramTy::needs(StringRef LibraryName) const {
  return llvm::any_of(Libraries, [&](const LibraryTy &Library) {
    return Library.Name == LibraryName;
  });
}

/// Whether the kernel will make the loader ignore LD_PRELOAD.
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

Error ProgramTy::checkCanUseBackhaul() const {
  for (const LibraryTy &Library : Libraries)
    if (StringRef(Library.Name).starts_with("libomptarget.so") &&
        Library.Name != RuntimeName)
      return makeError("'{0}' needs {1}, but Backhaul stands in for {2}; "
                       "rebuild it with clang 19 or backhaul-cc",
                       Path, Library.Name, RuntimeName);
  if (changesPrivileges(Path))
    return makeError("'{0}' is set-uid, set-gid or has capabilities, so the "
                     "loader will not preload Backhaul; run a plain copy, or "
                     "link it with backhaul-cc",
                     Path);
  return Error::success();
}

template <typename T> static bool readAt(StringRef Bytes, uint64_t At, T &Out) {
  StringRef Part = Bytes.substr(At, sizeof(T));
  if (Part.size() < sizeof(T))
    return false;
  std::memcpy(&Out, Part.data(), sizeof(T));
  return true;
}

/// Takes the first container off \p Section, and returns the image in it.
/// OffloadBinary::create would trust the offsets of a damaged file.
static Expected<StringRef> takeImage(StringRef &Section) {
  OffloadBinary::Header Header;
  OffloadBinary::Entry Entry;
  if (readAt(Section, 0, Header) && Header.Version == OffloadBinary::Version &&
      Header.Size <= Section.size()) {
    StringRef Container = Section.take_front(Header.Size);
    Section = Section.drop_front(Header.Size).ltrim('\0');
    if (readAt(Container, Header.EntryOffset, Entry))
      return Container.substr(Entry.ImageOffset, Entry.ImageSize);
  }
  return makeError("its .llvm.offloading section is damaged, or comes from a "
                   "newer clang; rebuild it with clang 19");
}

Expected<std::vector<StringRef>> findImages(StringRef Bytes) {
  if (!Bytes.starts_with("\177ELF\2\1"))
    return makeError("it is not a 64-bit ELF file; name the compiled program");
  auto File = llvm::object::ELF64LEFile::create(Bytes);
  if (!File)
    return File.takeError();
  auto Sections = File->sections();
  if (!Sections)
    return Sections.takeError();

  std::vector<StringRef> Images;
  for (const auto &Section : *Sections) {
    Expected<StringRef> Name = File->getSectionName(Section);
    if (!Name)
      return Name.takeError();
    if (*Name != ".llvm.offloading")
      continue;
    StringRef Rest = Bytes.substr(Section.sh_offset, Section.sh_size);
    while (!Rest.empty())
      if (Error Err = takeImage(Rest).moveInto(Images.emplace_back()))
        return Err;
  }
  return Images;
}

} // namespace backhaul
