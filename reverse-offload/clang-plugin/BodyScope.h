//===- BodyScope.h - Have clang check a body as host code -------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_BODYSCOPE_H
#define BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_BODYSCOPE_H

#include <functional>
#include <memory>

namespace clang {
class ASTMutationListener;
class DeclContext;
class Sema;
} // namespace clang

namespace backhaul::plugin {

/// Creates a listener that notices each region's body, as it is parsed or
/// instantiated, and then passes \p OnRegion the context that holds the region.
std::unique_ptr<clang::ASTMutationListener>
createBodyListener(std::function<clang::Sema &()> GetSema,
                   std::function<void(clang::DeclContext *)> OnRegion);

} // namespace backhaul::plugin

#endif // BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_BODYSCOPE_H
