//===- LoadedObject.h - A shared object in this process ---------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_PROCESS_LOADEDOBJECT_H
#define BACKHAUL_COMMON_PROCESS_LOADEDOBJECT_H

#include "common/support/Support.h"

#include <optional>

// <link.h> defines macros that clash with LLVM's ELF.h.
struct link_map;

namespace backhaul {

/// A view of what the dynamic loader has mapped. No member takes the lock that
/// the loader holds while it runs constructors and destructors, so all are safe
/// while another thread is in dlopen or dlclose.
class LoadedObjectTy {
public:
  static LoadedObjectTy ofHandle(void *Handle);
  static std::optional<LoadedObjectTy> containing(const void *Address);

  /// \p Function is known to lie in a loaded object.
  static LoadedObjectTy defining(auto *Function) {
    return *containing(reinterpret_cast<void *>(Function));
  }

  /// The addresses of the object that contains \p Address; empty for none.
  static std::pair<uintptr_t, uintptr_t> getExtent(const void *Address);

  /// How many objects have been loaded so far, closed ones included.
  static uint64_t countLoads();

  /// Visits at least the objects that were loaded after countLoads() returned
  /// \p Since. None is unloaded meanwhile, so \p Visit must not use the loader.
  /// Returns false if it skipped one that another thread is still relocating.
  static bool forEach(function_ref<void(const LoadedObjectTy &)> Visit,
                      uint64_t Since = 0);

  /// Empty for the main program.
  StringRef getPath() const;
  StringRef getFileName() const;

  /// Where the file's virtual address \p FileAddress lies in memory.
  void *locate(uint64_t FileAddress) const;

  /// Equal for all views of one object.
  const void *getKey() const { return Map; }

  bool wasLoadedBefore(const LoadedObjectTy &Other) const;

  /// Whether the object binds any symbol whose name \p Matches at load time.
  bool imports(function_ref<bool(StringRef Name)> Matches) const;

  struct RedirectionTy {
    RedirectionTy(StringRef Name, auto *Replacement)
        : Name(Name), Replacement(reinterpret_cast<void *>(Replacement)) {}

    StringRef Name;
    void *Replacement;
  };

  /// Sends this object's calls of the imported functions to their replacements,
  /// and returns whether that changed anything. Other objects are not affected.
  Expected<bool> redirectImports(ArrayRef<RedirectionTy> Redirections) const;

  /// Makes \p Hook the last code that the loader runs when it unloads the
  /// object, after all destructor functions. Returns the DT_FINI function that
  /// it replaces and has to call, or null if there is none to replace.
  using FinalizerTy = void (*)();
  Expected<FinalizerTy> replaceFinalizer(FinalizerTy Hook) const;

  /// Keeps the loader from running the object's destructor functions, and
  /// returns them. The loader would have begun with the last.
  Expected<ArrayRef<FinalizerTy>> takeDestructors() const;

private:
  explicit LoadedObjectTy(const link_map *Map) : Map(Map) {}

  void
  forEachImport(function_ref<void(StringRef Name, void **Slot)> Visit) const;
  uintptr_t readDynamic(int64_t Tag) const;
  Error overwrite(void *Word, uintptr_t Value) const;

  const link_map *Map;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_PROCESS_LOADEDOBJECT_H
