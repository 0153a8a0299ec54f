//===- BodyScope.h - Have clang check a body as host code -------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_BODYSCOPE_H
#define BACKHAUL_COMPILER_FRONTEND_BODYSCOPE_H

#include "compiler/frontend/HostFeatures.h"

#include <memory>
#include <optional>
#include <vector>

namespace clang {
class Sema;
} // namespace clang

namespace backhaul::plugin {

class BodyScope;

/// Detects where each reverse region's body begins and ends, as clang parses or
/// instantiates it, and has clang check the body as host code.
class BodyTracker {
public:
  BodyTracker();
  ~BodyTracker();

  /// To be called whenever clang completes the definition of a \p Tag.
  void noteDefinition(clang::Sema &S, const clang::TagDecl &Tag);

private:
  std::vector<std::unique_ptr<BodyScope>> Open;
  std::optional<HostFeatures> Features;
  /// Whether Features has to last until the enclosing constructs end.
  bool IsPassingHostVariable = false;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_BODYSCOPE_H
