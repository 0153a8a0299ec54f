//===- BodyScope.h - Have clang check a body as host code -------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_BODYSCOPE_H
#define BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_BODYSCOPE_H

#include <memory>
#include <vector>

namespace clang {
class Sema;
class TagDecl;
} // namespace clang

namespace backhaul::plugin {

class BodyScope;

/// Notices each region's body, as it is parsed or instantiated.
class BodyTracker {
public:
  BodyTracker();
  ~BodyTracker();

  /// To be called whenever clang completes the definition of a \p Tag.
  void noteDefinition(clang::Sema &S, const clang::TagDecl &Tag);

private:
  std::vector<std::unique_ptr<BodyScope>> Open;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_BODYSCOPE_H
