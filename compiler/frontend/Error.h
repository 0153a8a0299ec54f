//===- Error.h - Report a compile error from the plugin ---------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_ERROR_H
#define BACKHAUL_COMPILER_FRONTEND_ERROR_H

#include "clang/Basic/Diagnostic.h"

namespace backhaul::plugin {

/// Reports an error at \p Loc. Always returns false, so that a check can
/// `return error(...)`.
template <unsigned N, typename... ArgumentTys>
bool error(clang::DiagnosticsEngine &Diags, clang::SourceLocation Loc,
           const char (&Format)[N], const ArgumentTys &...Arguments) {
  unsigned Id = Diags.getCustomDiagID(clang::DiagnosticsEngine::Error, Format);
  clang::DiagnosticBuilder Builder = Diags.Report(Loc, Id);
  ((Builder << Arguments), ...);
  return false;
}

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_ERROR_H
