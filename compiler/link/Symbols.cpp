//===- Symbols.cpp - What refers to what in a GPU object ------------------===//

#include "compiler/link/Symbols.h"

#include "compiler/passes/runtime/Building.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/ELF.h"

using namespace llvm;
using namespace llvm::object;

namespace backhaul::link {
namespace {

/// Returns the functions and variables that \p Global refers to.
SmallVector<const GlobalValue *> globalsUsedBy(const GlobalValue &Global) {
  SmallVector<const User *> Work = {&Global};
  if (const auto *F = dyn_cast<Function>(&Global))
    append_range(Work, make_pointer_range(instructions(*F)));
  SmallPtrSet<const Constant *, 32> Seen;
  SmallVector<const GlobalValue *> Used;
  while (!Work.empty())
    for (const Value *Operand : Work.pop_back_val()->operand_values()) {
      const auto *C = dyn_cast_or_null<Constant>(Operand);
      if (!C || !Seen.insert(C).second)
        continue;
      if (const auto *Other = dyn_cast<GlobalValue>(C))
        Used.push_back(Other);
      else
        Work.push_back(C);
    }
  return Used;
}

Expected<SymbolTableTy> readBitcodeSymbols(StringRef Image, bool WithUses) {
  constexpr unsigned SharedAddressSpace = 3;
  LLVMContext Context;
  MemoryBufferRef Buffer(Image, "");
  auto M = WithUses ? parseBitcodeFile(Buffer, Context)
                    : getLazyBitcodeModule(Buffer, Context);
  if (!M)
    return M.takeError();
  SymbolTableTy Table;
  Table.HasRuntimeFlag = (*M)->getModuleFlag(plugin::RuntimeFlag);
  DenseMap<const GlobalValue *, unsigned> Indices;
  for (const GlobalValue &Global : (*M)->global_values()) {
    Indices[&Global] = Table.Symbols.size();
    SymbolTy &Symbol = Table.Symbols.emplace_back();
    const auto *F = dyn_cast<Function>(&Global);
    Symbol.Name = Global.getName();
    Symbol.IsDefined = !Global.isDeclaration();
    Symbol.IsLocal = Global.hasLocalLinkage();
    Symbol.IsFunction = F;
    Symbol.IsShared = Global.getAddressSpace() == SharedAddressSpace;
    Symbol.IsAddressTaken = F && F->hasAddressTaken(nullptr, false, true,
                                                    /*IngoreLLVMUsed=*/true);
  }
  for (const GlobalValue &Global : (*M)->global_values())
    for (const GlobalValue *Used : globalsUsedBy(Global))
      Table.Symbols[Indices[&Global]].Uses.push_back(Indices[Used]);
  return Table;
}

/// Records the references that a cubin's relocations make. Each function has a
/// section of its own, but variables share sections.
void addRelocations(const auto &Relocations, unsigned Section,
                    ArrayRef<ELF64LE::Sym> Entries, SymbolTableTy &Table) {
  // The types of a direct call, before and since sm_90. Any other type is taken
  // to expose an address, which is the safe assumption.
  constexpr uint32_t Calls[] = {58, 75};
  SmallVector<unsigned> Residents;
  for (auto [Index, Entry] : enumerate(Entries))
    if (Entry.st_shndx == Section && Entry.getType() != ELF::STT_SECTION)
      Residents.push_back(Index);
  for (const auto &Relocation : Relocations)
    for (unsigned From : Residents) {
      unsigned To = Relocation.getSymbol(/*isMips64EL=*/false);
      // A function refers to itself for each return address.
      if (To == From || To >= Entries.size() ||
          Relocation.r_offset - Entries[From].st_value >= Entries[From].st_size)
        continue;
      Table.Symbols[From].Uses.push_back(To);
      Table.Symbols[To].IsAddressTaken |=
          Table.Symbols[To].IsFunction &&
          !is_contained(Calls, Relocation.getType(/*isMips64EL=*/false));
    }
}

Expected<SymbolTableTy> readCubinSymbols(StringRef Image) {
  // A variable's st_other holds its memory space.
  constexpr uint8_t SpaceMask = 0xe0, SharedSpace = 0x40;
  Expected<ELF64LEFile> File = ELF64LEFile::create(Image);
  if (!File)
    return File.takeError();
  auto Sections = File->sections();
  if (!Sections)
    return Sections.takeError();
  SymbolTableTy Table;
  const auto *Header = find_if(*Sections, [](const ELF64LE::Shdr &Section) {
    return Section.sh_type == ELF::SHT_SYMTAB;
  });
  if (Header == Sections->end())
    return Table;
  auto Entries = File->symbols(Header);
  if (!Entries)
    return Entries.takeError();
  auto Names = File->getStringTableForSymtab(*Header);
  if (!Names)
    return Names.takeError();
  for (const ELF64LE::Sym &Entry : *Entries) {
    SymbolTy &Symbol = Table.Symbols.emplace_back();
    Symbol.Name = expectedToOptional(Entry.getName(*Names)).value_or("");
    Symbol.IsDefined = Entry.isDefined();
    Symbol.IsLocal = Entry.getBinding() == ELF::STB_LOCAL;
    Symbol.IsFunction = Entry.getType() == ELF::STT_FUNC;
    Symbol.IsShared = (Entry.st_other & SpaceMask) == SharedSpace;
  }
  for (const ELF64LE::Shdr &Section : *Sections) {
    auto Add = [&](auto Relocations) -> Error {
      if (!Relocations)
        return Relocations.takeError();
      addRelocations(*Relocations, Section.sh_info, *Entries, Table);
      return Error::success();
    };
    if (Error Err = Section.sh_type == ELF::SHT_REL ? Add(File->rels(Section))
                    : Section.sh_type == ELF::SHT_RELA
                        ? Add(File->relas(Section))
                        : Error::success())
      return Err;
  }
  return Table;
}

} // namespace

Expected<SymbolTableTy> readSymbols(const DeviceObjectTy &Object,
                                    bool WithUses) {
  Expected<SymbolTableTy> Table =
      Object.isBitcode() ? readBitcodeSymbols(Object.image(), WithUses)
                         : readCubinSymbols(Object.image());
  if (!Table)
    return createStringError("cannot read the GPU code of '" + Object.Name +
                             "': " + toString(Table.takeError()));
  return Table;
}

} // namespace backhaul::link
