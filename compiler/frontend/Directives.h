//===- Directives.h - Rewrite directives before clang parses them - C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_DIRECTIVES_H
#define BACKHAUL_COMPILER_FRONTEND_DIRECTIVES_H

namespace clang {
class Preprocessor;
} // namespace clang

namespace backhaul::plugin {

/// What rewriting tokens needs from semantic analysis.
class DirectiveContext {
public:
  /// Makes SyntaxMarker visible, if it is not yet.
  virtual void declareSyntaxMarker() = 0;
  /// Whether a precompiled header required reverse offload.
  virtual bool isRequiredByHeader() = 0;
  virtual bool isAtFileScope() = 0;
  /// Makes DecoyVariable visible. Returns false, and does nothing, if no
  /// `target update` needs it.
  virtual bool declareDecoy() = 0;

protected:
  ~DirectiveContext() = default;
};

/// From now on, \p PP hands the parser a carrier for each `target
/// device(ancestor: ...)`, and hides `requires reverse_offload` from it. Other
/// directives get the disguises of mends/Disguises.h.
void rewriteDirectives(clang::Preprocessor &PP, DirectiveContext &Context);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_DIRECTIVES_H
