//===- InteropObject.h - What an omp_interop_t points to --------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_ENTRY_INTEROPOBJECT_H
#define BACKHAUL_API_OPENMP_ENTRY_INTEROPOBJECT_H

#include "api/openmp/Device.h"

namespace backhaul::omptarget {

struct InteropTy {
  struct CallbackTy {
    void (*Function)(InteropTy *, void *Data);
    void *Data;
  };

  DeviceTy &Device;
  StreamLoanTy Stream;
  /// Each callback runs once, after the next wait for the stream's work.
  SmallVector<CallbackTy, 0> Callbacks = {};
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_ENTRY_INTEROPOBJECT_H
