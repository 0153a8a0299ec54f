//===- MappingTable.h - One device's mappings -------------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_MAPPINGTABLE_H
#define BACKHAUL_API_OPENMP_MAPPING_MAPPINGTABLE_H

#include "api/openmp/mapping/Mapping.h"
#include "api/openmp/mapping/RangeIndex.h"

namespace backhaul::omptarget {

/// The mappings of one device, indexed by host and by device address.
/// Thread-safe. No lock is held when a member returns, so another thread may
/// already be removing a mapping that was found.
class MappingTableTy {
public:
  ~MappingTableTy();

  /// Returns the lowest mapping that overlaps the range, or null. \p Size must
  /// not be zero.
  MappingRefTy findByHost(uintptr_t Begin, size_t Size) {
    return ByHost.find(Begin, Begin + Size);
  }
  MappingRefTy findByDevice(uintptr_t Begin, size_t Size) {
    return ByDevice.find(Begin, Begin + Size);
  }

  /// Returns the mapping that holds all of the host range and is not being
  /// removed, or null.
  MappingRefTy findPresent(uintptr_t Begin, size_t Size = 1);

  /// Returns the mapping that a host pointer refers to: the one that holds \p
  /// Address, or else one that has the address between its base and its data.
  /// After map(P[10:5]), for example, P itself finds that mapping.
  MappingRefTy findForPointer(uintptr_t Address);

  /// Inserts the mapping and returns null, or else returns an existing mapping
  /// that overlaps it on the host.
  MappingRefTy insert(MappingTy &Mapping);

  /// Only for the thread whose release() or evict() of the mapping returned
  /// true.
  void remove(MappingTy &Mapping);

  /// Removes and returns the mappings that begin in a library's address range.
  /// Also clears each mapping's name if that points into the library.
  SmallVector<MappingRefTy, 0> removeLibrary(uintptr_t Begin, uintptr_t End);

  /// Returns all mappings, sorted by host address.
  SmallVector<MappingRefTy, 0> getAll();

private:
  /// Holds a reference to each mapping.
  RangeIndexTy<MappingTy> ByHost;
  /// If several associated pointers share device memory, holds only the first.
  RangeIndexTy<MappingTy> ByDevice;
  /// How many mappings do not contain their base. While there are none,
  /// findForPointer() skips its slow search.
  std::atomic<size_t> NumExtended = 0;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_MAPPINGTABLE_H
