//===- LoadedObject.h - A shared object in this process ---------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_LOADEDOBJECT_H
#define BACKHAUL_COMMON_LOADEDOBJECT_H

#include "common/Support.h"

#include <optional>

// <link.h> defines macros that clash with LLVM's ELF.h.
struct link_map;

namespace backhaul {

/// A view of what the dynamic loader has mapped. No member takes the loader's
/// lock, so all are safe while another thread is in dlopen or dlclose.
class LoadedObjectTy {
public:
  static LoadedObjectTy ofHandle(void *Handle);
  static std::optional<LoadedObjectTy> containing(const void *Address);

  /// The addresses of the object that contains \p Address; empty for none.
  static std::pair<uintptr_t, uintptr_t> getExtent(const void *Address);

  /// Empty for the main program.
  StringRef getPath() const;

  /// Where the file's virtual address \p FileAddress lies in memory.
  void *locate(uint64_t FileAddress) const;

  /// Equal for all views of one object.
  const void *getKey() const { return Map; }

  bool wasLoadedBefore(const LoadedObjectTy &Other) const;

  /// Sends this object's calls of the imported function \p Name, if it makes
  /// any, to \p Replacement. Other objects are not affected.
  void redirectImport(StringRef Name, void *Replacement) const;

  /// Makes \p Hook the last code that the loader runs when it unloads the
  /// object, after all destructor functions. Returns the DT_FINI function that
  /// it replaces and has to call, or null if there is none to replace.
  using FinalizerTy = void (*)();
  FinalizerTy replaceFinalizer(FinalizerTy Hook) const;

  /// Keeps the loader from running the object's destructor functions.
  void cancelDestructors() const;

private:
  explicit LoadedObjectTy(const link_map *Map) : Map(Map) {}

  const link_map *Map;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_LOADEDOBJECT_H
