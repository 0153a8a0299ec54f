//===- EnclosingMaps.h - Keep what regions write on the host ----*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_ENCLOSINGMAPS_H
#define BACKHAUL_COMPILER_FRONTEND_ENCLOSINGMAPS_H

#include "clang/AST/StmtOpenMP.h"

namespace backhaul::plugin {

/// A region writes to the original host object of what \p Target maps, so a
/// copy back from the device would undo that write. This takes the copy back
/// out of the implicit maps of whatever only the regions in \p Target name.
void keepWritesOfRegions(clang::OMPExecutableDirective &Target,
                         clang::FunctionDecl &Function);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_ENCLOSINGMAPS_H
