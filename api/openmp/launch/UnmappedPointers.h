//===- UnmappedPointers.h - Suspects for a device fault ---------*- C++ -*-===//
//
// A pointer to data that is not mapped reaches a kernel with its host value.
// That is legal, and it is also the most common cause of a fault on a GPU. The
// driver does not say which address has faulted, so the message names all such
// pointers of the kernels in flight.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_LAUNCH_UNMAPPEDPOINTERS_H
#define BACKHAUL_API_OPENMP_LAUNCH_UNMAPPEDPOINTERS_H

#include "api/openmp/mapping/MapItems.h"
#include "common/device/GenericDevice.h"

#include "llvm/ADT/ilist_node.h"

namespace backhaul::omptarget {

/// Makes one launch's unmapped pointers known to describeAll(), for as long as
/// this object lives. Only a launch that has such a pointer needs one.
class UnmappedPointersTy : public llvm::ilist_node<UnmappedPointersTy> {
public:
  /// Whether \p Item is a pointer for which its construct has found no mapping.
  static bool isUnmapped(const MapItemTy &Item) {
    return Item.Use < 0 && Item.Size == 0 && Item.Role != RoleTy::Literal &&
           Item.Role != RoleTy::Private && Item.Role != RoleTy::Attach;
  }

  /// \p Kernel and \p Items must outlive this object.
  UnmappedPointersTy(const GenericDeviceTy &Device, StringRef Kernel,
                     ArrayRef<MapItemTy> Items);
  UnmappedPointersTy(const UnmappedPointersTy &) = delete;
  ~UnmappedPointersTy();

  /// Lists the pointers of all launches on \p Device, as in "'P' (0x1230) in
  /// main:12". It leaves out those that point to memory that is meant for the
  /// device. Any thread may call this.
  static std::string describeAll(GenericDeviceTy &Device);

private:
  const GenericDeviceTy &Device;
  StringRef Kernel;
  ArrayRef<MapItemTy> Items;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LAUNCH_UNMAPPEDPOINTERS_H
