//===- HostFeatures.h - Allow a body what NVPTX lacks -----------*- C++ -*-===//
//
// When compiling for NVPTX, clang rejects each use of a thread-local variable
// or of a 128-bit floating-point type. It does so even in the body of a reverse
// region, for which no device code is generated.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_FRONTEND_HOSTFEATURES_H
#define BACKHAUL_COMPILER_FRONTEND_HOSTFEATURES_H

#include "clang/AST/StmtOpenMP.h"

namespace backhaul::plugin {

/// While an instance exists, clang believes that the device supports
/// thread-local variables and 128-bit floating-point types.
class HostFeatures {
public:
  explicit HostFeatures(clang::ASTContext &Context);
  HostFeatures(const HostFeatures &) = delete;
  ~HostFeatures();

private:
  clang::TargetInfo &Target;
  bool HadThreadLocals, HadWideFloats;
};

/// Whether \p Variable is thread-local or has a 128-bit floating-point type.
bool needsHostFeatures(const clang::ValueDecl &Variable);

/// In a compilation for NVPTX, reports uses of those two features in the device
/// code of \p Target. Clang may have missed them while a HostFeatures existed.
void checkDeviceFeatures(clang::OMPExecutableDirective &Target,
                         clang::ASTContext &Context);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_HOSTFEATURES_H
