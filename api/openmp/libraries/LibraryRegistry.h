//===- LibraryRegistry.h - The libraries of the process ---------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_LIBRARIES_LIBRARYREGISTRY_H
#define BACKHAUL_API_OPENMP_LIBRARIES_LIBRARYREGISTRY_H

#include "api/openmp/libraries/Library.h"

namespace backhaul::omptarget {

/// The registered libraries, oldest first. Thread-safe.
class LibraryRegistryTy {
public:
  /// Returns false if the library's descriptor is registered already.
  bool add(LibraryRefTy Library) {
    std::lock_guard Guard(Lock);
    if (locate(Library->Descriptor) != Libraries.end())
      return false;
    Libraries.push_back(std::move(Library));
    Generation.fetch_add(1, std::memory_order_release);
    return true;
  }

  /// Returns null if the descriptor is not registered.
  LibraryRefTy remove(const void *Descriptor) {
    std::lock_guard Guard(Lock);
    auto Found = locate(Descriptor);
    if (Found == Libraries.end())
      return nullptr;
    LibraryRefTy Library = std::move(*Found);
    Libraries.erase(Found);
    return Library;
  }

  std::vector<LibraryRefTy> snapshot() const {
    std::lock_guard Guard(Lock);
    return Libraries;
  }

  /// Returns a number that grows with each library added. A caller that reads
  /// the number and then handles a snapshot() has seen every library for as
  /// long as the number stays the same.
  uint64_t getGeneration() const {
    return Generation.load(std::memory_order_acquire);
  }

private:
  std::vector<LibraryRefTy>::iterator locate(const void *Descriptor) {
    return std::ranges::find(Libraries, Descriptor, &LibraryTy::Descriptor);
  }

  mutable std::mutex Lock;
  std::vector<LibraryRefTy> Libraries;
  std::atomic<uint64_t> Generation = 0;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LIBRARIES_LIBRARYREGISTRY_H
