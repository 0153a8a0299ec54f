//===- TestHost.h - A mapping table for the server under test ---*- C++ -*-===//

#ifndef BACKHAUL_TEST_UNIT_TESTHOST_H
#define BACKHAUL_TEST_UNIT_TESTHOST_H

#include "reverse-offload/server/HostEnvironment.h"

#include "llvm/ADT/STLExtras.h"

namespace backhaul::reverse {

struct TestHostTy final : HostEnvironmentTy {
  std::optional<HostMappingTy> findMapping(uintptr_t Begin,
                                           size_t Size) override {
    for (const HostMappingTy &Mapping : Mappings)
      if (Begin - Mapping.Device < Mapping.Size ||
          Mapping.Device - Begin < Size)
        return Mapping;
    return std::nullopt;
  }

  void listAttachedPointers(uintptr_t Begin, size_t Size,
                            SmallVectorImpl<uintptr_t> &Pointers) override {
    llvm::copy_if(Attached, std::back_inserter(Pointers),
                  [=](uintptr_t Pointer) { return Pointer - Begin < Size; });
  }

  void fail(Error Err) override { llvm::report_fatal_error(std::move(Err)); }

  SmallVector<HostMappingTy> Mappings;
  /// Device addresses.
  SmallVector<uintptr_t> Attached;
};

} // namespace backhaul::reverse

#endif // BACKHAUL_TEST_UNIT_TESTHOST_H
