//===- Binary.cpp - What one ELF file says about offloading ---------------===//

#include "utils/tools/backhaul/Binary.h"

#include "Toolchains.h"
#include "common/program/EntryTable.h"

#include "llvm/Object/ELF.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/Support/FileSystem.h"

using llvm::object::ELF64LEFile;
using llvm::object::OffloadBinary;

namespace backhaul {

template <typename T> static bool readAt(StringRef Bytes, uint64_t At, T &Out) {
  StringRef Part = Bytes.substr(At, sizeof(T));
  if (Part.size() < sizeof(T))
    return false;
  std::memcpy(&Out, Part.data(), sizeof(T));
  return true;
}

/// Removes the first OffloadBinary from \p Section, and returns the image in
/// it. This avoids OffloadBinary::create, which trusts the offsets of a damaged
/// file.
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
                   "newer clang; {0}",
                   UseKnownCompiler);
}

static Error readImages(StringRef Section, BinaryTy &Binary) {
  while (!Section.empty())
    if (Error Err = takeImage(Section).moveInto(Binary.Images.emplace_back()))
      return Err;
  return Error::success();
}

static Error readEntryTable(const CompilerABITy &ABI, StringRef Section,
                            BinaryTy &Binary) {
  return readEntries(ABI, Section, [&](const OffloadEntryTy &Entry) {
    Binary.RequiresUnifiedSharedMemory |=
        (Entry.Flags & OffloadEntryTy::Requires) &&
        (Entry.Data & RequiresUnifiedSharedMemory);
    Binary.HasKernels |= !Entry.Size && !Entry.Flags;
    return Error::success();
  });
}

static Error readImports(const ELF64LEFile &File,
                         const ELF64LEFile::Elf_Shdr &Table, BinaryTy &Binary) {
  auto Symbols = File.symbols(&Table);
  if (!Symbols)
    return Symbols.takeError();
  Expected<StringRef> Names = File.getStringTableForSymtab(Table);
  if (!Names)
    return Names.takeError();
  for (const auto &Symbol : *Symbols)
    if (Symbol.isUndefined())
      if (Error Err =
              Symbol.getName(*Names).moveInto(Binary.Imports.emplace_back()))
        return Err;
  return Error::success();
}

static Error readSection(const ELF64LEFile &File,
                         const ELF64LEFile::Elf_Shdr &Section,
                         BinaryTy &Binary) {
  if (Section.sh_type == llvm::ELF::SHT_DYNSYM)
    return readImports(File, Section, Binary);
  Expected<StringRef> Name = File.getSectionName(Section);
  if (!Name)
    return Name.takeError();
  StringRef Contents =
      Binary.Bytes->getBuffer().substr(Section.sh_offset, Section.sh_size);
  if (*Name == ".llvm.offloading")
    return readImages(Contents, Binary);
  if (!llvm::is_contained(EntrySections, *Name))
    return Error::success();
  // The entries in a file are not relocated yet, so those of either layout may
  // begin with a zero word. Only a versioned one goes on with a 1, where the
  // other has the address of its name or another zero.
  bool IsVersioned = Contents.starts_with({"\0\0\0\0\0\0\0\0\1\0", 10}) &&
                     Contents.size() % sizeof(VersionedEntryTy) == 0;
  return readEntryTable(IsVersioned ? Clang22ABI : Clang19ABI, Contents,
                        Binary);
}

static Error readSections(BinaryTy &Binary) {
  StringRef Bytes = Binary.Bytes->getBuffer();
  if (!Bytes.starts_with("\177ELF\2\1"))
    return makeError("it is not a 64-bit ELF file; name the compiled program");
  auto File = ELF64LEFile::create(Bytes);
  if (!File)
    return File.takeError();
  const auto &Header = File->getHeader();
  if (Header.e_machine == llvm::ELF::EM_CUDA) {
    Binary.Images = {Bytes};
    Binary.IsCubin = true;
    return Error::success();
  }
  if (Header.e_machine != llvm::ELF::EM_X86_64)
    return makeError("it is for another processor ({0}), and Backhaul runs "
                     "only x86-64 programs",
                     llvm::ELF::convertEMachineToArchName(Header.e_machine));
  if (Header.e_type == llvm::ELF::ET_REL)
    return makeError("it is an object file, whose device code is not linked "
                     "yet; name the linked program or shared library");
  if (Header.e_type == llvm::ELF::ET_CORE)
    return makeError("it is a core dump; name the compiled program");
  auto Sections = File->sections();
  if (!Sections)
    return Sections.takeError();
  for (const auto &Section : *Sections)
    if (Error Err = readSection(*File, Section, Binary))
      return Err;
  return Error::success();
}

Expected<BinaryTy> BinaryTy::read(StringRef Path) {
  // Reading a FIFO or a terminal might never end.
  if (llvm::sys::fs::exists(Path) && !llvm::sys::fs::is_regular_file(Path))
    return llvm::createFileError(
        Path, makeError("it is not a regular file; name the compiled program"));
  auto Bytes = llvm::MemoryBuffer::getFile(Path, /*IsText=*/false,
                                           /*RequiresNullTerminator=*/false);
  if (!Bytes)
    return llvm::createFileError(Path, Bytes.getError());
  BinaryTy Binary;
  Binary.Bytes = std::move(*Bytes);
  if (Error Err = readSections(Binary))
    return llvm::createFileError(Path, std::move(Err));
  return Binary;
}

} // namespace backhaul
