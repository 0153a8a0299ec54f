//===- Fill.h - Repeating a pattern in device memory ------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_FILL_H
#define BACKHAUL_PLUGIN_NVPTX_FILL_H

#include "plugin-nvptx/Context.h"

namespace backhaul::nvptx {

/// Queues a fill of \p Size bytes, which is a multiple of the pattern's size.
/// The context must be current.
Error startFill(ContextTy &Context, CUstream Stream, CUdeviceptr To,
                StringRef Pattern, size_t Size);

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_FILL_H
