//===- Directives.h - Rewrite directives before clang parses them - C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_DIRECTIVES_H
#define BACKHAUL_COMPILER_FRONTEND_DIRECTIVES_H

namespace clang {
class Preprocessor;
} // namespace clang

namespace backhaul::plugin {

/// The services of semantic analysis that the token rewriting needs.
class DirectiveContext {
public:
  /// Makes SyntaxMarker visible, if it is not yet.
  virtual void declareSyntaxMarker() = 0;
  /// Whether a precompiled header has `requires reverse_offload`.
  virtual bool isRequiredByHeader() = 0;
  virtual bool isAtFileScope() = 0;
  /// Makes DecoyVariable visible. Returns false, and does nothing, if no
  /// `target update` needs it.
  virtual bool declareDecoy() = 0;

protected:
  ~DirectiveContext() = default;
};

/// Makes \p PP give the parser a carrier for each later
/// `target device(ancestor: ...)`, and remove `reverse_offload` from `requires`
/// directives. Other directives are changed as mends/Disguises.h describes.
void rewriteDirectives(clang::Preprocessor &PP, DirectiveContext &Context);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_DIRECTIVES_H
