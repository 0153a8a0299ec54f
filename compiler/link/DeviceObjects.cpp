//===- DeviceObjects.cpp - The device code in a link's inputs -------------===//

#include "compiler/link/DeviceObjects.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/SymbolicFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace llvm::object;

namespace backhaul::link {
namespace {

/// Returns the arguments with each option and its separate value joined, and
/// with one spelling for each option.
ArgumentsTy joinValues(const ArgumentsTy &Arguments) {
  constexpr std::pair<StringLiteral, StringLiteral> Options[] = {
      {"-L", "-L"}, {"--library-path", "-L"}, {"-l", "-l"}, {"--library", "-l"},
      {"-o", "-o"}, {"--output", "-o"}};
  ArgumentsTy Joined;
  for (size_t I = 0; I < Arguments.size(); ++I) {
    std::string Argument = Arguments[I];
    for (auto [Name, Short] : Options) {
      StringRef Value = Arguments[I];
      if (Value == Name && I + 1 < Arguments.size()) {
        Argument = Short.str() + Arguments[++I];
        break;
      }
      if (Value.consume_front(Name) && Value.consume_front("="))
        Argument = (Short + Value).str();
    }
    Joined.push_back(Argument);
  }
  return Joined;
}

/// Returns the file that -l\p Name selects, or nothing.
std::string findLibrary(StringRef Name, const ArgumentsTy &Folders) {
  ArgumentsTy Files = {("lib" + Name + ".so").str(),
                       ("lib" + Name + ".a").str()};
  if (Name.consume_front(":"))
    Files = {Name.str()};
  for (StringRef Folder : Folders)
    for (StringRef File : Files)
      if (std::string Path = (Folder + "/" + File).str(); sys::fs::exists(Path))
        return Path;
  return "";
}

bool callsOpenMP(MemoryBufferRef Object) {
  LLVMContext Context;
  auto File = expectedToOptional(
      SymbolicFile::createSymbolicFile(Object, file_magic::unknown, &Context));
  return !File || any_of((*File)->symbols(), [](BasicSymbolRef Symbol) {
    std::string Name;
    raw_string_ostream Stream(Name);
    consumeError(Symbol.printName(Stream));
    return Name.starts_with("__kmpc_") ||
           (Name.starts_with("omp_") && !Name.starts_with("omp_offloading"));
  });
}

void readObject(StringRef Contents, const Twine &Name, bool IsOptional,
                std::vector<DeviceObjectTy> &Objects) {
  file_magic Kind = identify_magic(Contents);
  if (Kind != file_magic::elf_relocatable && Kind != file_magic::bitcode)
    return;
  // An archive's members are not aligned as the ELF reader requires.
  std::unique_ptr<MemoryBuffer> Aligned =
      MemoryBuffer::getMemBufferCopy(Contents);
  SmallVector<OffloadFile> Files;
  consumeError(extractOffloadBinaries(*Aligned, Files));
  for (OffloadFile &File : Files)
    Objects.push_back(
        {Name.str(), IsOptional, callsOpenMP(*Aligned), std::move(File)});
}

void readInput(StringRef Path, bool IsWhole,
               std::vector<DeviceObjectTy> &Objects) {
  if (!sys::fs::is_regular_file(Path))
    return;
  auto Buffer = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  if (!Buffer)
    return;
  if (identify_magic((*Buffer)->getBuffer()) != file_magic::archive)
    return readObject((*Buffer)->getBuffer(), Path, false, Objects);
  auto Library = expectedToOptional(Archive::create(**Buffer));
  if (!Library)
    return;
  Error Damage = Error::success();
  for (const Archive::Child &Child : (*Library)->children(Damage))
    if (auto Member = expectedToOptional(Child.getMemoryBufferRef()))
      readObject(Member->getBuffer(),
                 Path + "(" + Member->getBufferIdentifier() + ")", !IsWhole,
                 Objects);
  consumeError(std::move(Damage));
}

} // namespace

std::vector<DeviceObjectTy> findDeviceObjects(const ArgumentsTy &Arguments) {
  ArgumentsTy Joined = joinValues(Arguments);
  ArgumentsTy Folders = valuesOf(Joined, "-L");
  std::vector<DeviceObjectTy> Objects;
  bool IsWhole = false;
  for (StringRef Argument : Joined) {
    if (Argument == "--whole-archive" || Argument == "--no-whole-archive")
      IsWhole = Argument == "--whole-archive";
    else if (!Argument.starts_with("-"))
      readInput(Argument, IsWhole, Objects);
    else if (Argument.consume_front("-l") && Argument != "omptarget.devicertl")
      readInput(findLibrary(Argument, Folders), IsWhole, Objects);
  }
  return Objects;
}

} // namespace backhaul::link
