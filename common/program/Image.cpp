//===- Image.cpp - Device code as the compiler wrote it -------------------===//

#include "common/program/Image.h"

#include "Toolchains.h"
#include "common/program/CubinAttributes.h"
#include "common/program/Relocations.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Object/ELF.h"

using namespace llvm::ELF;

namespace backhaul {

using ELFFileTy = llvm::object::ELF64LEFile;

static constexpr llvm::StringLiteral FatbinMagic = "\x50\xED\x55\xBA";
static constexpr llvm::StringLiteral BitcodeMagic = "BC\xC0\xDE";
static constexpr llvm::StringLiteral OffloadBinaryMagic = "\x10\xFF\x10\xAD";

/// The bit of st_other that marks a kernel in a cubin.
static constexpr uint8_t CubinEntryFlag = 0x10;

static Error damaged(StringRef Detail) {
  return makeError("the device image is damaged ({0}); rebuild the program",
                   Detail);
}

static Error damaged(Error Detail) {
  return damaged(llvm::toString(std::move(Detail)));
}

static bool liesIn(StringRef Bytes, uint64_t Offset, uint64_t Size) {
  return Offset <= Bytes.size() && Size <= Bytes.size() - Offset;
}

/// Checks that every section and segment lies within \p Bytes. The loaders are
/// not given the image's size, so they trust every offset in its headers.
static Error checkExtents(const ELFFileTy &File, StringRef Bytes) {
  if (File.getHeader().e_shoff % alignof(uint64_t) ||
      File.getHeader().e_phoff % alignof(uint64_t))
    return makeError("a header table is misaligned");
  auto Sections = File.sections();
  if (!Sections)
    return Sections.takeError();
  if (Sections->empty())
    return makeError("it has no sections");
  // Sections of NVIDIA's own types may describe memory, not bytes of the file.
  for (const auto &Section : *Sections)
    if (Section.sh_type != SHT_NOBITS && Section.sh_type < SHT_LOPROC &&
        !liesIn(Bytes, Section.sh_offset, Section.sh_size))
      return makeError("a section lies past its end");

  auto Segments = File.program_headers();
  if (!Segments)
    return Segments.takeError();
  for (const auto &Segment : *Segments)
    if (!liesIn(Bytes, Segment.p_offset, Segment.p_filesz))
      return makeError("a segment lies past its end");
  return Error::success();
}

static Expected<unsigned>
readComputeCapability(const ELFFileTy::Elf_Ehdr &Header) {
  unsigned Version = Header.e_ident[EI_ABIVERSION];
  if (Version == 7) // CUDA 12
    return Header.e_flags & 0xff;
  if (Version == 8) // CUDA 13, and the newest architectures in 12
    return (Header.e_flags >> 8) & 0xff;
  return makeError("the cubin has the unknown ABI version {0}; build the "
                   "program with CUDA 12 or 13",
                   Version);
}

/// Whether the cubin is for a target such as sm_90a. CUDA 12 sets a flag in the
/// ELF header, and CUDA 13 an attribute in the section .nv.compat.
static bool isArchitectureSpecific(const ELFFileTy &File, StringRef Bytes) {
  constexpr uint8_t AcceleratorTarget = 9;
  const auto &Header = File.getHeader();
  if (Header.e_flags & (Header.e_ident[EI_ABIVERSION] == 7 ? 0x800 : 0x8))
    return true;
  for (CubinAttributeTy Attribute :
       readCubinAttributes(File, Bytes, ".nv.compat"))
    if (Attribute.Kind == AcceleratorTarget)
      return Attribute.Value;
  return false;
}

Expected<ImageTy> ImageTy::identifyELF(StringRef Bytes) {
  if (llvm::object::getElfArchType(Bytes) !=
      std::pair<unsigned char, unsigned char>(ELFCLASS64, ELFDATA2LSB))
    return damaged("it is not a 64-bit little-endian ELF file");
  if (toAddress(Bytes.data()) % alignof(uint64_t))
    return damaged("it is misaligned");
  Expected<ELFFileTy> File = ELFFileTy::create(Bytes);
  if (!File)
    return damaged(File.takeError());
  if (Error Err = checkExtents(*File, Bytes))
    return damaged(std::move(Err));

  const auto &Header = File->getHeader();
  if (Header.e_machine == EM_X86_64)
    return ImageTy(Bytes, KindTy::Host);
  if (Header.e_machine != EM_CUDA)
    return makeError("the device image is for another architecture ({0}); "
                     "build the program for nvptx64 or x86_64",
                     convertEMachineToArchName(Header.e_machine));
  if (Header.e_type == ET_REL)
    return makeError("the cubin is relocatable; link it first, as nvlink does");
  Expected<unsigned> Capability = readComputeCapability(Header);
  if (!Capability)
    return Capability.takeError();
  return ImageTy(Bytes, KindTy::Cubin, *Capability,
                 isArchitectureSpecific(*File, Bytes) ? 'a' : 0);
}

Expected<ImageTy> ImageTy::identifyFatbin(StringRef Bytes) {
  using namespace llvm::support::endian;
  // The header holds the magic number, a version, its own size, and the size of
  // the payload.
  constexpr size_t HeaderSize = 16;
  if (Bytes.size() < HeaderSize ||
      !liesIn(Bytes, read16le(Bytes.data() + 6), read64le(Bytes.data() + 8)))
    return damaged("the fatbin is cut short");
  return ImageTy(Bytes, KindTy::Fatbin);
}

static StringRef skipComments(StringRef Text) {
  for (;;) {
    Text = Text.ltrim();
    if (Text.consume_front("//"))
      Text = Text.split('\n').second;
    else if (Text.consume_front("/*"))
      Text = Text.split("*/").second;
    else
      return Text;
  }
}

/// PTX must begin with the directives .version and .target.
Expected<ImageTy> ImageTy::identifyPTX(StringRef Bytes) {
  StringRef Text = skipComments(Bytes);
  if (!Text.consume_front(".version"))
    return damaged("its format is unknown");
  Text = skipComments(skipComments(Text).ltrim("0123456789."));
  unsigned Capability = 0;
  StringRef Target = Text.split("sm_").second;
  if (!Text.starts_with(".target") || Target.consumeInteger(10, Capability))
    return damaged("the PTX names no target");
  bool HasSuffix = Target.starts_with("a") || Target.starts_with("f");
  return ImageTy(Bytes, KindTy::PTX, Capability, HasSuffix ? Target[0] : 0);
}

Expected<ImageTy> ImageTy::identify(StringRef Bytes) {
  if (Bytes.starts_with(ElfMagic))
    return identifyELF(Bytes);
  if (Bytes.starts_with(FatbinMagic))
    return identifyFatbin(Bytes);
  if (Bytes.starts_with(BitcodeMagic))
    return ImageTy(Bytes, KindTy::Bitcode);
  if (Bytes.starts_with(OffloadBinaryMagic))
    return makeError("the device image has the layout of clang 16 or 17; run "
                     "the program through LLVM 16's libomptarget with "
                     "Backhaul's plugin file, or {0}",
                     UseKnownCompiler);
  return identifyPTX(Bytes);
}

bool ImageTy::runsOn(unsigned Capability) const {
  bool IsNewEnough = Suffix == 'a' ? Capability == ComputeCapability
                                   : Capability >= ComputeCapability;
  bool IsSameFamily = ComputeCapability / 10 == Capability / 10;
  switch (Kind) {
  case KindTy::Cubin:
    return IsNewEnough && IsSameFamily;
  case KindTy::PTX:
    return IsNewEnough && (IsSameFamily || !Suffix);
  case KindTy::Fatbin:
    return true;
  default:
    return false;
  }
}

std::string ImageTy::getArchitecture() const {
  std::string Target = formatText("sm_{0}{1}", ComputeCapability,
                                  StringRef(&Suffix, Suffix ? 1 : 0));
  switch (Kind) {
  case KindTy::Cubin:
    return Target;
  case KindTy::Fatbin:
    return "fatbin";
  case KindTy::PTX:
    return Target + " PTX";
  case KindTy::Host:
    return "x86-64";
  case KindTy::Bitcode:
    return "LLVM bitcode";
  }
  llvm_unreachable("unknown image kind");
}

static StringRef readContents(const ELFFileTy::Elf_Sym &Symbol,
                              ELFFileTy::Elf_Shdr_Range Sections,
                              StringRef Bytes) {
  if (Symbol.st_shndx == SHN_UNDEF || Symbol.st_shndx >= Sections.size())
    return {};
  const auto &Section = Sections[Symbol.st_shndx];
  if (Section.sh_type == SHT_NOBITS)
    return {};
  return Bytes.substr(Section.sh_offset, Section.sh_size)
      .substr(Symbol.st_value - Section.sh_addr, Symbol.st_size);
}

static bool isVariable(const ELFFileTy::Elf_Sym &Symbol, const ELFFileTy &File,
                       ELFFileTy::Elf_Shdr_Range Sections) {
  if (!Symbol.st_size || Symbol.getType() == STT_FUNC ||
      Symbol.st_shndx >= Sections.size())
    return false;
  const auto &Section = Sections[Symbol.st_shndx];
  StringRef Name =
      llvm::expectedToOptional(File.getSectionName(Section)).value_or("");
  // The host may write to constant memory, except for bank 0, which holds a
  // kernel's parameters.
  if (Name.starts_with(".nv.constant"))
    return !Name.starts_with(".nv.constant0");
  bool IsOnlyRelocated = Name == ".data.rel.ro" || Name.ends_with("_array");
  return (Section.sh_flags & SHF_WRITE) && !IsOnlyRelocated &&
         !Name.starts_with(".nv.shared");
}

/// The indices of the symbols that relocations name.
static llvm::DenseSet<uint64_t>
findRelocated(const ELFFileTy &File, ELFFileTy::Elf_Shdr_Range Sections) {
  llvm::DenseSet<uint64_t> Indices;
  for (const auto &Section : Sections)
    forEachRelocation(File, Section, [&](uint64_t, uint32_t Symbol) {
      Indices.insert(Symbol);
    });
  return Indices;
}

Expected<ImageSymbolsTy> ImageTy::readSymbols() const {
  ImageSymbolsTy Result;
  if (Kind != KindTy::Cubin && Kind != KindTy::Host)
    return Result;

  ELFFileTy File = llvm::cantFail(ELFFileTy::create(Bytes));
  auto Sections = llvm::cantFail(File.sections());
  llvm::DenseSet<uint64_t> Relocated;
  if (Kind == KindTy::Cubin)
    Relocated = findRelocated(File, Sections);
  for (const auto &Table : Sections) {
    if (Table.sh_type != SHT_SYMTAB && Table.sh_type != SHT_DYNSYM)
      continue;
    auto Names = File.getStringTableForSymtab(Table, Sections);
    if (!Names)
      return damaged(Names.takeError());
    auto Symbols = File.symbols(&Table);
    if (!Symbols)
      return damaged(Symbols.takeError());
    for (const auto &Symbol : *Symbols) {
      Expected<StringRef> Name = Symbol.getName(*Names);
      if (!Name)
        return damaged(Name.takeError());
      ImageSymbolTy New = {Symbol.st_value, Symbol.st_size,
                           readContents(Symbol, Sections, Bytes),
                           Symbol.isDefined(),
                           isVariable(Symbol, File, Sections)};
      New.Index = &Symbol - Symbols->begin();
      New.IsUsed = Kind != KindTy::Cubin || Relocated.contains(New.Index);
      New.IsEntry = Kind == KindTy::Cubin && Symbol.getType() == STT_FUNC &&
                    (Symbol.st_other & CubinEntryFlag);
      auto [Entry, IsFirst] = Result.try_emplace(*Name, New);
      // A shared object lists its globals in both tables.
      if (IsFirst || (Table.sh_type == SHT_SYMTAB &&
                      Entry->second.Address == New.Address &&
                      File.getHeader().e_type == ET_DYN))
        continue;
      ImageSymbolTy &Old = Entry->second;
      New.HidesVariable = Old.HidesVariable |= Old.IsVariable || New.IsVariable;
      // If a local and a global symbol share a name, keep the global one.
      if (Symbol.getBinding() != STB_LOCAL)
        Old = New;
    }
  }
  return Result;
}

} // namespace backhaul
