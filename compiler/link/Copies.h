//===- Copies.h - The cost of assembling a whole program --------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_LINK_COPIES_H
#define BACKHAUL_COMPILER_LINK_COPIES_H

#include "llvm/ADT/StringRef.h"

namespace backhaul::link {

/// In a whole program, ptxas compiles each function again for every kernel that
/// may reach it. Returns whether that would take much longer than compiling
/// each function of \p PTX once.
bool needsManyCopies(llvm::StringRef PTX);

} // namespace backhaul::link

#endif // BACKHAUL_COMPILER_LINK_COPIES_H
