//===- LoadedObject.h - A shared object in this process ---------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_PROCESS_LOADEDOBJECT_H
#define BACKHAUL_COMMON_PROCESS_LOADEDOBJECT_H

#include "common/support/Support.h"

#include <atomic>
#include <optional>

// <link.h> defines macros that clash with LLVM's ELF.h.
struct link_map;

namespace backhaul {

/// Describes the thread-local storage of one loaded object.
struct ThreadStorageTy {
  /// Returns the calling thread's copy.
  MutableArrayRef<char> locate() const;

  size_t Module = 0;
  size_t Size = 0;
};

/// A view of an executable or shared library that the dynamic loader has
/// mapped. No member takes the lock that the loader holds while it runs
/// constructors and destructors, so all are safe while another thread is in
/// dlopen or dlclose.
class LoadedObjectTy {
public:
  static LoadedObjectTy ofHandle(void *Handle);
  static std::optional<LoadedObjectTy> containing(const void *Address);

  /// The object that contains \p Function. There must be one.
  static LoadedObjectTy defining(auto *Function) {
    return *containing(reinterpret_cast<void *>(Function));
  }

  /// The begin and end of the object that contains \p Address, or an empty
  /// range.
  static std::pair<uintptr_t, uintptr_t> getExtent(const void *Address);

  /// Whether \p Address lies among the read-only data of an object.
  static bool isReadOnly(const void *Address);

  /// How many objects have been loaded so far, closed ones included.
  static uint64_t countLoads();

  /// Visits at least the objects that were loaded after countLoads() returned
  /// \p NumLoadsSeen, and then advances that count. The count stays as it is if
  /// another thread is still relocating an object, so that the next call tries
  /// again. Unloading is blocked meanwhile, so \p Visit must not call the
  /// loader.
  static void forEachNew(std::atomic<uint64_t> &NumLoadsSeen,
                         function_ref<void(const LoadedObjectTy &)> Visit);

  /// Empty for the main program.
  StringRef getPath() const;
  StringRef getFileName() const;

  /// Where the file's virtual address \p FileAddress lies in memory.
  void *locate(uint64_t FileAddress) const;

  /// The size is zero if the object has no thread-local variables.
  ThreadStorageTy getThreadStorage() const;

  /// Equal for all views of one object.
  const void *getKey() const { return Map; }

  bool wasLoadedBefore(const LoadedObjectTy &Other) const;

  /// Whether the object was linked with a library whose SONAME \p Matches.
  bool needs(function_ref<bool(StringRef Name)> Matches) const;

  /// Whether the object imports a symbol whose name \p Matches.
  bool imports(function_ref<bool(StringRef Name)> Matches) const;

  struct RedirectionTy {
    RedirectionTy(StringRef Name, auto *Replacement)
        : Name(Name), Replacement(reinterpret_cast<void *>(Replacement)) {}

    StringRef Name;
    void *Replacement;
  };

  /// Patches this object's GOT so that its calls to the named functions reach
  /// their replacements, and returns whether anything changed. Other objects
  /// are not affected.
  Expected<bool> redirectImports(ArrayRef<RedirectionTy> Redirections) const;

  /// Makes \p Hook the last code that the loader runs when it unloads the
  /// object, after all destructor functions. Returns the replaced DT_FINI
  /// function, which \p Hook has to call. If the object has none, installs
  /// nothing and returns null.
  using FinalizerTy = void (*)();
  Expected<FinalizerTy> replaceFinalizer(FinalizerTy Hook) const;

  /// Keeps the loader from running the object's destructor functions
  /// (DT_FINI_ARRAY), and returns them. The loader would run them last to
  /// first.
  Expected<ArrayRef<FinalizerTy>> takeDestructors() const;

private:
  explicit LoadedObjectTy(const link_map *Map) : Map(Map) {}

  void
  forEachImport(function_ref<void(StringRef Name, void **Slot)> Visit) const;
  uintptr_t readDynamic(int64_t Tag) const;
  void *findTable(int64_t Tag) const;
  bool isRelocated() const;
  Error overwrite(void *Word, uintptr_t Value) const;

  const link_map *Map;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_PROCESS_LOADEDOBJECT_H
