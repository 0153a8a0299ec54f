//===- LoadedObject.cpp - A shared object in this process -----------------===//

#include "common/LoadedObject.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

namespace backhaul {

/// Whether the loader has made \p Page read-only after relocating it.
static bool isRelocatedReadOnly(uintptr_t Page, uintptr_t PageSize) {
  std::pair Query(Page, PageSize);
  return dl_iterate_phdr(
      [](dl_phdr_info *Object, size_t, void *Data) {
        auto [Page, PageSize] = *static_cast<decltype(Query) *>(Data);
        for (const auto &Header :
             ArrayRef(Object->dlpi_phdr, Object->dlpi_phnum)) {
          uintptr_t Begin = Object->dlpi_addr + Header.p_vaddr;
          if (Header.p_type == PT_GNU_RELRO &&
              Page >= llvm::alignDown(Begin, PageSize) &&
              Page < llvm::alignDown(Begin + Header.p_memsz, PageSize))
            return 1;
        }
        return 0;
      },
      &Query);
}

static void overwriteLoaderWord(void *Word, uintptr_t Value) {
  uintptr_t PageSize = sysconf(_SC_PAGESIZE);
  uintptr_t Page = llvm::alignDown(toAddress(Word), PageSize);
  if (mprotect(toPointer(Page), PageSize, PROT_READ | PROT_WRITE) != 0)
    return;
  __atomic_store_n(static_cast<uintptr_t *>(Word), Value, __ATOMIC_RELAXED);
  if (isRelocatedReadOnly(Page, PageSize))
    mprotect(toPointer(Page), PageSize, PROT_READ);
}

LoadedObjectTy LoadedObjectTy::ofHandle(void *Handle) {
  link_map *Map = nullptr;
  dlinfo(Handle, RTLD_DI_LINKMAP, static_cast<void *>(&Map));
  return LoadedObjectTy(Map);
}

std::optional<LoadedObjectTy> LoadedObjectTy::containing(const void *Address) {
  dl_find_object Found;
  if (_dl_find_object(const_cast<void *>(Address), &Found) != 0)
    return std::nullopt;
  return LoadedObjectTy(Found.dlfo_link_map);
}

std::pair<uintptr_t, uintptr_t> LoadedObjectTy::getExtent(const void *Address) {
  dl_find_object Found;
  if (_dl_find_object(const_cast<void *>(Address), &Found) != 0)
    return {};
  return {toAddress(Found.dlfo_map_start), toAddress(Found.dlfo_map_end)};
}

bool LoadedObjectTy::wasLoadedBefore(const LoadedObjectTy &Other) const {
  for (const link_map *Later = Map->l_next; Later; Later = Later->l_next)
    if (Later == Other.Map)
      return true;
  return false;
}

StringRef LoadedObjectTy::getPath() const { return Map->l_name; }

void *LoadedObjectTy::locate(uint64_t FileAddress) const {
  return toPointer(Map->l_addr + FileAddress);
}

static ElfW(Dyn) * findDynamic(const link_map *Map, ElfW(Sxword) Tag) {
  for (ElfW(Dyn) *Entry = Map->l_ld; Entry->d_tag != DT_NULL; ++Entry)
    if (Entry->d_tag == Tag)
      return Entry;
  return nullptr;
}

void LoadedObjectTy::redirectImport(StringRef Name, void *Replacement) const {
  // glibc has relocated the addresses under these tags in place.
  auto Read = [this](ElfW(Sxword) Tag) -> uintptr_t {
    const ElfW(Dyn) *Entry = findDynamic(Map, Tag);
    return Entry ? Entry->d_un.d_val : 0;
  };
  const auto *Symbols = toPointer<const ElfW(Sym)>(Read(DT_SYMTAB));
  const auto *Names = toPointer<const char>(Read(DT_STRTAB));
  for (auto [Table, Size] :
       {std::pair(DT_JMPREL, DT_PLTRELSZ), std::pair(DT_RELA, DT_RELASZ)}) {
    for (const ElfW(Rela) & Relocation :
         ArrayRef(toPointer<const ElfW(Rela)>(Read(Table)),
                  Read(Size) / sizeof(ElfW(Rela)))) {
      unsigned Type = ELF64_R_TYPE(Relocation.r_info);
      if ((Type == R_X86_64_JUMP_SLOT || Type == R_X86_64_GLOB_DAT) &&
          Name == Names + Symbols[ELF64_R_SYM(Relocation.r_info)].st_name)
        overwriteLoaderWord(locate(Relocation.r_offset),
                            toAddress(Replacement));
    }
  }
}

LoadedObjectTy::FinalizerTy
LoadedObjectTy::replaceFinalizer(FinalizerTy Hook) const {
  ElfW(Dyn) *Entry = findDynamic(Map, DT_FINI);
  if (!Entry)
    return nullptr;
  auto Replaced = reinterpret_cast<FinalizerTy>(locate(Entry->d_un.d_ptr));
  overwriteLoaderWord(&Entry->d_un,
                      reinterpret_cast<uintptr_t>(Hook) - Map->l_addr);
  return Replaced;
}

void LoadedObjectTy::cancelDestructors() const {
  if (ElfW(Dyn) *Entry = findDynamic(Map, DT_FINI_ARRAYSZ))
    overwriteLoaderWord(&Entry->d_un, 0);
}

} // namespace backhaul
