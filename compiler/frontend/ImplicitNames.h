//===- ImplicitNames.h - Declare names that no source has -------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_IMPLICITNAMES_H
#define BACKHAUL_COMPILER_FRONTEND_IMPLICITNAMES_H

#include "clang/AST/Decl.h"

namespace clang {
class Sema;
} // namespace clang

namespace backhaul::plugin {

/// Returns the declaration of \p Name at file scope, which may come from a
/// precompiled header, or null if there is none.
clang::NamedDecl *findImplicitName(clang::ASTContext &Context,
                                   llvm::StringRef Name);

/// Makes `int Name(...)` visible, if it is not yet.
clang::NamedDecl &declareImplicitFunction(clang::Sema &S, llvm::StringRef Name);

/// Makes `constexpr int Name = 0` visible, if it is not yet. No construct
/// captures such a variable, or asks for a clause that names it.
void declareImplicitConstant(clang::Sema &S, llvm::StringRef Name);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_IMPLICITNAMES_H
