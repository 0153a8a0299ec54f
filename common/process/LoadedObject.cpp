//===- LoadedObject.cpp - A shared object in this process -----------------===//

#include "common/process/LoadedObject.h"

#include "llvm/Support/Path.h"

#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

/// The x86-64 ABI's function for finding thread-local storage. \p Index holds a
/// module and an offset.
extern "C" void *__tls_get_addr(const size_t *Index);

namespace backhaul {

/// Calls dl_iterate_phdr until \p Matches returns true, and returns whether it
/// did.
static bool anyObject(function_ref<bool(const dl_phdr_info &)> Matches) {
  return dl_iterate_phdr(
      [](dl_phdr_info *Object, size_t, void *Data) -> int {
        return (*static_cast<decltype(Matches) *>(Data))(*Object);
      },
      &Matches);
}

/// Whether the loader has made \p Page read-only after relocating it.
static bool isRelocatedReadOnly(uintptr_t Page, uintptr_t PageSize) {
  return anyObject([&](const dl_phdr_info &Object) {
    for (const auto &Header : ArrayRef(Object.dlpi_phdr, Object.dlpi_phnum)) {
      uintptr_t Begin = Object.dlpi_addr + Header.p_vaddr;
      if (Header.p_type == PT_GNU_RELRO &&
          Page >= llvm::alignDown(Begin, PageSize) &&
          Page < llvm::alignDown(Begin + Header.p_memsz, PageSize))
        return true;
    }
    return false;
  });
}

Error LoadedObjectTy::overwrite(void *Word, uintptr_t Value) const {
  uintptr_t PageSize = sysconf(_SC_PAGESIZE);
  uintptr_t Page = llvm::alignDown(toAddress(Word), PageSize);
  if (mprotect(toPointer(Page), PageSize, PROT_READ | PROT_WRITE) != 0)
    return makeError("cannot change the loader's tables of {0}: {1}",
                     getPath().empty() ? "the program" : getPath(),
                     std::strerror(errno));
  __atomic_store_n(static_cast<uintptr_t *>(Word), Value, __ATOMIC_RELAXED);
  if (isRelocatedReadOnly(Page, PageSize))
    mprotect(toPointer(Page), PageSize, PROT_READ);
  return Error::success();
}

LoadedObjectTy LoadedObjectTy::ofHandle(void *Handle) {
  link_map *Map = nullptr;
  dlinfo(Handle, RTLD_DI_LINKMAP, static_cast<void *>(&Map));
  return LoadedObjectTy(Map);
}

namespace {
/// The dl_find_object of glibc 2.35, which older headers lack.
struct FoundObjectTy {
  uint64_t Flags;
  uintptr_t Begin;
  uintptr_t End;
  const link_map *Map;
  uint64_t Others[8];
};
} // namespace

/// Null before glibc 2.35. It takes no lock, and finds an object only once the
/// loader has relocated it.
[[gnu::weak]] int findObjectInGlibc(const void *Address,
                                    void *Found) asm("_dl_find_object");

static FoundObjectTy describe(const dl_phdr_info &Object) {
  FoundObjectTy Found = {};
  Found.Begin = UINTPTR_MAX;
  for (const auto &Header : ArrayRef(Object.dlpi_phdr, Object.dlpi_phnum)) {
    uintptr_t Begin = Object.dlpi_addr + Header.p_vaddr;
    if (Header.p_type == PT_LOAD) {
      Found.Begin = std::min(Found.Begin, Begin);
      Found.End = std::max(Found.End, Begin + Header.p_memsz);
    }
  }
  return Found;
}

/// Returns the object's segment of this \p Type around \p Address, or null.
static const ElfW(Phdr) * findSegment(const dl_phdr_info &Object,
                                      ElfW(Word) Type, const void *Address) {
  for (const auto &Header : ArrayRef(Object.dlpi_phdr, Object.dlpi_phnum))
    if (Header.p_type == Type &&
        toAddress(Address) - Object.dlpi_addr - Header.p_vaddr < Header.p_memsz)
      return &Header;
  return nullptr;
}

/// Looks at each segment, because the kernel leaves gaps between those of the
/// program and of the loader, and whole libraries may be loaded into them.
static bool contains(const dl_phdr_info &Object, const void *Address) {
  return findSegment(Object, PT_LOAD, Address);
}

/// The result has a null Map if no object contains \p Address.
static FoundObjectTy findObject(const void *Address) {
  FoundObjectTy Found = {};
  if (findObjectInGlibc)
    return findObjectInGlibc(Address, &Found) == 0 ? Found : FoundObjectTy{};
  anyObject([&](const dl_phdr_info &Object) {
    if (!contains(Object, Address))
      return false;
    Found = describe(Object);
    Found.Map = _r_debug.r_map;
    while (Found.Map && !contains(Object, Found.Map->l_ld))
      Found.Map = Found.Map->l_next;
    return true;
  });
  return Found;
}

std::optional<LoadedObjectTy> LoadedObjectTy::containing(const void *Address) {
  if (const link_map *Map = findObject(Address).Map)
    return LoadedObjectTy(Map);
  return std::nullopt;
}

std::pair<uintptr_t, uintptr_t> LoadedObjectTy::getExtent(const void *Address) {
  FoundObjectTy Found = findObject(Address);
  return {Found.Begin, Found.End};
}

bool LoadedObjectTy::isReadOnly(const void *Address) {
  // This rules out the heap and the stacks without taking a lock.
  if (findObjectInGlibc && !containing(Address))
    return false;
  bool IsReadOnly = false;
  anyObject([&](const dl_phdr_info &Object) {
    const auto *Segment = findSegment(Object, PT_LOAD, Address);
    IsReadOnly = Segment && (!(Segment->p_flags & PF_W) ||
                             findSegment(Object, PT_GNU_RELRO, Address));
    return Segment;
  });
  return IsReadOnly;
}

uint64_t LoadedObjectTy::countLoads() {
  uint64_t Count = 0;
  anyObject([&](const dl_phdr_info &First) {
    Count = First.dlpi_adds;
    return true;
  });
  return Count;
}

// The loader's list of objects cannot change while a dl_iterate_phdr callback
// runs, so the whole walk happens inside the first callback. New objects are at
// the end of the list.
void LoadedObjectTy::forEachNew(
    std::atomic<uint64_t> &NumLoadsSeen,
    function_ref<void(const LoadedObjectTy &)> Visit) {
  uint64_t NumLoads = countLoads();
  uint64_t Since = NumLoadsSeen;
  if (Since == NumLoads)
    return;
  bool IsComplete = true;
  anyObject([&](const dl_phdr_info &First) {
    SmallVector<const link_map *> Maps;
    for (const link_map *Map = containing(First.dlpi_phdr)->Map; Map;
         Map = Map->l_next)
      Maps.push_back(Map);
    for (const link_map *Map :
         ArrayRef(Maps).take_back(First.dlpi_adds - Since))
      if (LoadedObjectTy Object(Map); Object.isRelocated())
        Visit(Object);
      else
        IsComplete = false;
    return true;
  });
  if (IsComplete)
    NumLoadsSeen = NumLoads;
}

bool LoadedObjectTy::wasLoadedBefore(const LoadedObjectTy &Other) const {
  for (const link_map *Later = Map->l_next; Later; Later = Later->l_next)
    if (Later == Other.Map)
      return true;
  return false;
}

StringRef LoadedObjectTy::getPath() const { return Map->l_name; }

StringRef LoadedObjectTy::getFileName() const {
  return llvm::sys::path::filename(getPath());
}

void *LoadedObjectTy::locate(uint64_t FileAddress) const {
  return toPointer(Map->l_addr + FileAddress);
}

MutableArrayRef<char> ThreadStorageTy::locate() const {
  const size_t Index[] = {Module, 0};
  return {Size ? static_cast<char *>(__tls_get_addr(Index)) : nullptr, Size};
}

ThreadStorageTy LoadedObjectTy::getThreadStorage() const {
  ThreadStorageTy Storage;
  anyObject([&](const dl_phdr_info &Object) {
    if (!contains(Object, Map->l_ld))
      return false;
    for (const auto &Header : ArrayRef(Object.dlpi_phdr, Object.dlpi_phnum))
      if (Header.p_type == PT_TLS)
        Storage = {Object.dlpi_tls_modid, Header.p_memsz};
    return true;
  });
  return Storage;
}

static ElfW(Dyn) * findDynamic(const link_map *Map, ElfW(Sxword) Tag) {
  for (ElfW(Dyn) *Entry = Map->l_ld; Entry->d_tag != DT_NULL; ++Entry)
    if (Entry->d_tag == Tag)
      return Entry;
  return nullptr;
}

uintptr_t LoadedObjectTy::readDynamic(int64_t Tag) const {
  const ElfW(Dyn) *Entry = findDynamic(Map, Tag);
  return Entry ? Entry->d_un.d_val : 0;
}

// glibc relocates the addresses in the dynamic section in place, unless that
// section is read-only.
void *LoadedObjectTy::findTable(int64_t Tag) const {
  uintptr_t Address = readDynamic(Tag);
  return Address < Map->l_addr ? locate(Address) : toPointer(Address);
}

// An older glibc does not tell, but it relocates the slots of the PLT last.
// Until then, such a slot holds an address in the file, which is nothing in
// this process.
bool LoadedObjectTy::isRelocated() const {
  if (findObjectInGlibc)
    return containing(Map->l_ld).has_value();
  ArrayRef Slots(static_cast<const ElfW(Rela) *>(findTable(DT_JMPREL)),
                 readDynamic(DT_PLTRELSZ) / sizeof(ElfW(Rela)));
  if (Slots.empty())
    return true;
  uintptr_t Last =
      __atomic_load_n(static_cast<uintptr_t *>(locate(Slots.back().r_offset)),
                      __ATOMIC_RELAXED);
  return !Last || Last >= Map->l_addr || containing(toPointer(Last));
}

bool LoadedObjectTy::needs(function_ref<bool(StringRef Name)> Matches) const {
  const auto *Names = static_cast<const char *>(findTable(DT_STRTAB));
  for (const ElfW(Dyn) *Entry = Map->l_ld; Entry->d_tag != DT_NULL; ++Entry)
    if (Entry->d_tag == DT_NEEDED && Matches(Names + Entry->d_un.d_val))
      return true;
  return false;
}

// The slot is null for a copy of a variable, and for a pointer in the object's
// own data, which the program may have changed.
void LoadedObjectTy::forEachImport(
    function_ref<void(StringRef Name, void **Slot)> Visit) const {
  auto Table = [&](int64_t Tag, int64_t SizeTag) {
    return ArrayRef(static_cast<const ElfW(Rela) *>(findTable(Tag)),
                    readDynamic(SizeTag) / sizeof(ElfW(Rela)));
  };
  const auto *Symbols = static_cast<const ElfW(Sym) *>(findTable(DT_SYMTAB));
  const auto *Names = static_cast<const char *>(findTable(DT_STRTAB));
  // Skip the relative relocations, which name no symbol. They come first, and
  // there may be a million of them.
  for (const ElfW(Rela) & Relocation : llvm::concat<const ElfW(Rela)>(
           Table(DT_JMPREL, DT_PLTRELSZ),
           Table(DT_RELA, DT_RELASZ).drop_front(readDynamic(DT_RELACOUNT)))) {
    unsigned Type = ELF64_R_TYPE(Relocation.r_info);
    bool IsSlot = Type == R_X86_64_JUMP_SLOT || Type == R_X86_64_GLOB_DAT;
    if (IsSlot || Type == R_X86_64_COPY || Type == R_X86_64_64)
      Visit(Names + Symbols[ELF64_R_SYM(Relocation.r_info)].st_name,
            IsSlot ? static_cast<void **>(locate(Relocation.r_offset))
                   : nullptr);
  }
}

bool LoadedObjectTy::imports(function_ref<bool(StringRef Name)> Matches) const {
  bool IsFound = false;
  forEachImport([&](StringRef Name, void **) { IsFound |= Matches(Name); });
  return IsFound;
}

Expected<bool>
LoadedObjectTy::redirectImports(ArrayRef<RedirectionTy> Redirections) const {
  SmallVector<std::pair<void **, void *>> Changes;
  forEachImport([&](StringRef Name, void **Slot) {
    for (const RedirectionTy &Redirection : Redirections)
      if (Slot && Name == Redirection.Name && *Slot != Redirection.Replacement)
        Changes.emplace_back(Slot, Redirection.Replacement);
  });
  for (auto [Slot, Replacement] : Changes)
    if (Error Err =
            overwrite(static_cast<void *>(Slot), toAddress(Replacement)))
      return Err;
  return !Changes.empty();
}

Expected<LoadedObjectTy::FinalizerTy>
LoadedObjectTy::replaceFinalizer(FinalizerTy Hook) const {
  ElfW(Dyn) *Entry = findDynamic(Map, DT_FINI);
  if (!Entry)
    return nullptr;
  auto Replaced = reinterpret_cast<FinalizerTy>(locate(Entry->d_un.d_ptr));
  if (Error Err = overwrite(&Entry->d_un,
                            reinterpret_cast<uintptr_t>(Hook) - Map->l_addr))
    return Err;
  return Replaced;
}

Expected<ArrayRef<LoadedObjectTy::FinalizerTy>>
LoadedObjectTy::takeDestructors() const {
  ArrayRef Destructors(
      static_cast<FinalizerTy *>(locate(readDynamic(DT_FINI_ARRAY))),
      readDynamic(DT_FINI_ARRAYSZ) / sizeof(FinalizerTy));
  if (!Destructors.empty())
    if (Error Err = overwrite(&findDynamic(Map, DT_FINI_ARRAYSZ)->d_un, 0))
      return Err;
  return Destructors;
}

} // namespace backhaul
