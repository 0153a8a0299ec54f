//===- BodyScope.h - Have clang check a body as host code -------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_BODYSCOPE_H
#define BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_BODYSCOPE_H

#include "clang/Basic/SourceLocation.h"

#include <functional>
#include <memory>

namespace clang {
class ASTMutationListener;
class DeclContext;
class Sema;
} // namespace clang

namespace backhaul::plugin {

/// Gets the context that holds a region, and the region's location.
using RegionCallback =
    std::function<void(clang::DeclContext *, clang::SourceLocation)>;

/// Creates a listener that notices each region's body, as it is parsed or
/// instantiated, and afterwards calls \p OnRegion.
std::unique_ptr<clang::ASTMutationListener>
createBodyListener(std::function<clang::Sema &()> GetSema,
                   RegionCallback OnRegion);

} // namespace backhaul::plugin

#endif // BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_BODYSCOPE_H
