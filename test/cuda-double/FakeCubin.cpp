//===- FakeCubin.cpp - Disguises a program's x86-64 images ----------------===//
//
// The tool backhaul-fake-cubin, which edits linked test programs in place as
// Disguise.h describes.
//
//===----------------------------------------------------------------------===//

#include "test/cuda-double/Disguise.h"

#include "llvm/Object/ELF.h"
#include "llvm/Object/OffloadBinary.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cstring>

using namespace llvm;
using namespace backhaul::cuda_double;
using object::ELF64LEFile;
using object::OffloadBinary;

static cl::OptionCategory Category("Options");
static cl::list<std::string> Files(cl::Positional, cl::OneOrMore,
                                   cl::desc("FILE..."), cl::cat(Category));
static cl::opt<unsigned> Capability("sm", cl::init(90), cl::cat(Category),
                                    cl::desc("Compute capability (90)"));
static cl::opt<unsigned>
    ABIVersion("abi-version", cl::init(8), cl::cat(Category),
               cl::desc("7 as in CUDA 12, or 8 as in CUDA 13 (the default)"));

static cl::opt<bool> IsBare("bare", cl::cat(Category),
                            cl::desc("Each file is itself an image"));

static ExitOnError Check;

static void exposeFunctionList(const ELF64LEFile &File,
                               const ELF64LEFile::Elf_Sym &Symbol,
                               StringRef Name, StringRef NewName) {
  const auto &Array = *Check(File.getSection(Symbol.st_shndx));
  // The first entry belongs to the C runtime, so an array with only one has no
  // functions of the program's.
  if (Array.sh_size <= sizeof(void *))
    return;
  std::memcpy(const_cast<char *>(Name.data()), NewName.data(),
              NewName.size() + 1);
  auto &Writable = const_cast<ELF64LEFile::Elf_Sym &>(Symbol);
  Writable.st_value = Array.sh_addr;
  Writable.st_size = Array.sh_size;
}

static void exposeFunctionLists(const ELF64LEFile &File) {
  for (const auto &Table : Check(File.sections())) {
    if (Table.sh_type != ELF::SHT_SYMTAB)
      continue;
    StringRef Names = Check(File.getStringTableForSymtab(Table));
    for (const auto &Symbol : Check(File.symbols(&Table))) {
      StringRef Name = Check(Symbol.getName(Names));
      for (const FunctionListNamesTy &List : FunctionLists)
        if (Name == List.Replaced)
          exposeFunctionList(File, Symbol, Name, List.Global);
    }
  }
}

/// Disguises \p Image in place. It must lie in a writable mapping of its file.
static void disguiseImage(StringRef Image) {
  if (!Image.starts_with(ELF::ElfMagic))
    return;
  ELF64LEFile File = Check(ELF64LEFile::create(Image));
  auto &Header =
      *reinterpret_cast<ELF::Elf64_Ehdr *>(const_cast<char *>(Image.data()));
  if (Header.e_machine != ELF::EM_X86_64 && !isDisguised(Header))
    return;
  exposeFunctionLists(File);
  disguise(Header, ABIVersion, Capability);
}

template <typename T> static T readAt(StringRef Bytes, uint64_t Offset) {
  T Value = {};
  StringRef Part = Bytes.substr(Offset, sizeof(T));
  std::memcpy(static_cast<void *>(&Value), Part.data(), Part.size());
  return Value;
}

/// Disguises each image in a linked file. Clang embeds every image in an
/// OffloadBinary, which is found here by its magic number.
static void disguiseImages(StringRef Bytes) {
  constexpr StringLiteral Magic = "\x10\xFF\x10\xAD";
  for (size_t At = Bytes.find(Magic); At != StringRef::npos;
       At = Bytes.find(Magic, At + 1)) {
    StringRef Binary = Bytes.substr(At);
    auto Header = readAt<OffloadBinary::Header>(Binary, 0);
    auto Entry = readAt<OffloadBinary::Entry>(Binary, Header.EntryOffset);
    if (Header.Version == OffloadBinary::Version)
      disguiseImage(Binary.substr(Entry.ImageOffset, Entry.ImageSize));
  }
}

int main(int Argc, char **Argv) {
  cl::HideUnrelatedOptions(Category);
  cl::ParseCommandLineOptions(
      Argc, Argv,
      "Makes the x86-64 offload images in linked programs and libraries look "
      "like cubins, in place, for the CUDA driver double to run.\n");
  for (const std::string &Path : Files) {
    Check.setBanner("backhaul-fake-cubin: " + Path + ": ");
    std::unique_ptr<MemoryBuffer> File =
        Check(errorOrToExpected(WriteThroughMemoryBuffer::getFile(Path)));
    (IsBare ? disguiseImage : disguiseImages)(File->getBuffer());
  }
  return 0;
}
