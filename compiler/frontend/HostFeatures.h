//===- HostFeatures.h - Allow a body what NVPTX lacks -----------*- C++ -*-===//
//
// For NVPTX, clang refuses each use of a thread-local variable or of a
// floating-point type of 128 bits, although a body is not compiled for it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_FRONTEND_HOSTFEATURES_H
#define BACKHAUL_COMPILER_FRONTEND_HOSTFEATURES_H

#include "clang/AST/StmtOpenMP.h"

namespace backhaul::plugin {

/// While one exists, clang takes the device to have both.
class HostFeatures {
public:
  explicit HostFeatures(clang::ASTContext &Context);
  HostFeatures(const HostFeatures &) = delete;
  ~HostFeatures();

private:
  clang::TargetInfo &Target;
  bool HadThreadLocals, HadWideFloats;
};

/// Whether a GPU lacks what \p Variable needs.
bool needsHostFeatures(const clang::ValueDecl &Variable);

/// In a compilation for NVPTX, reports where the device's own code in \p Target
/// needs those features, which clang may have let pass.
void checkDeviceFeatures(clang::OMPExecutableDirective &Target,
                         clang::ASTContext &Context);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_HOSTFEATURES_H
