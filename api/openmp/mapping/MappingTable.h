//===- MappingTable.h - One device's mappings -------------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_MAPPINGTABLE_H
#define BACKHAUL_API_OPENMP_MAPPING_MAPPINGTABLE_H

#include "api/openmp/mapping/Mapping.h"
#include "api/openmp/mapping/RangeIndex.h"

namespace backhaul::omptarget {

/// Safe from any thread. No lock is held when a member returns, so a result may
/// be leaving already.
class MappingTableTy {
public:
  ~MappingTableTy();

  /// The lowest mapping that overlaps a range, which is not empty.
  MappingRefTy findByHost(uintptr_t Begin, size_t Size) {
    return ByHost.find(Begin, Begin + Size);
  }
  MappingRefTy findByDevice(uintptr_t Begin, size_t Size) {
    return ByDevice.find(Begin, Begin + Size);
  }

  /// The mapping that holds all of the range and is not leaving, or null.
  MappingRefTy findPresent(uintptr_t Begin, size_t Size = 1);

  /// The mapping that a pointer with this value refers to: the one that holds
  /// the address, or else one whose section was taken from around there.
  MappingRefTy findForPointer(uintptr_t Address);

  /// Returns null, or the mapping that is in the way.
  MappingRefTy insert(MappingTy &Mapping);

  /// For whoever made the mapping leave.
  void remove(MappingTy &Mapping);

  /// Removes and returns the mappings of a library's own data, and forgets the
  /// names that are in the library.
  SmallVector<MappingRefTy, 0> removeLibrary(uintptr_t Begin, uintptr_t End);

  /// By host address.
  SmallVector<MappingRefTy, 0> getAll();

private:
  /// Holds a reference to each mapping.
  RangeIndexTy<MappingTy> ByHost;
  /// Of associations that share device memory, only the first.
  RangeIndexTy<MappingTy> ByDevice;
  /// How many mappings do not contain their base.
  std::atomic<size_t> NumExtended = 0;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_MAPPINGTABLE_H
