//===- HostEnvironment.h - The server's owner -------------------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_HOSTENVIRONMENT_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_HOSTENVIRONMENT_H

#include "common/support/Support.h"

#include <optional>

namespace backhaul::reverse {

/// The device storage to which a host object is mapped.
struct HostMappingTy {
  uintptr_t Device;
  uintptr_t Host;
  size_t Size;
};

/// What the server needs from the API layer above it. No member function may
/// call the driver, or wait for a thread that does.
class HostEnvironmentTy {
public:
  /// The first mapping whose storage overlaps the range.
  virtual std::optional<HostMappingTy> findMapping(uintptr_t DeviceBegin,
                                                   size_t Size) = 0;

  /// Appends the device addresses of the attached pointers in the range, which
  /// lies in one mapping.
  virtual void listAttachedPointers(uintptr_t DeviceBegin, size_t Size,
                                    SmallVectorImpl<uintptr_t> &Pointers) = 0;

  /// Reports a request that cannot be served, whose kernel would wait for ever.
  [[noreturn]] virtual void fail(Error Err) = 0;

protected:
  ~HostEnvironmentTy() = default;
};

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_HOSTENVIRONMENT_H
