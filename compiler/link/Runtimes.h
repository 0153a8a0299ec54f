//===- Runtimes.h - Objects of two device runtimes in one link --*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_LINK_RUNTIMES_H
#define BACKHAUL_COMPILER_LINK_RUNTIMES_H

#include "compiler/link/DeviceObjects.h"

namespace backhaul::link {

/// Returns whether the link needs LLVM's device runtime as a library. Returns
/// an error that names an object if code that was compiled for one runtime
/// might run in a kernel of the other.
llvm::Expected<bool> checkRuntimes(llvm::ArrayRef<DeviceObjectTy> Objects);

} // namespace backhaul::link

#endif // BACKHAUL_COMPILER_LINK_RUNTIMES_H
