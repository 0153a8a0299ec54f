//===- EnclosingMaps.h - Preserve regions' host writes ----------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_ENCLOSINGMAPS_H
#define BACKHAUL_COMPILER_FRONTEND_ENCLOSINGMAPS_H

#include "clang/AST/StmtOpenMP.h"

namespace backhaul::plugin {

/// Stops \p Target from copying back the implicitly mapped data that only its
/// reverse regions name. A reverse region writes to the original host object,
/// so copying the device's version back would undo the write.
void keepWritesOfRegions(clang::OMPExecutableDirective &Target,
                         clang::FunctionDecl &Function);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_ENCLOSINGMAPS_H
