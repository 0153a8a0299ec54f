//===- Assembler.h - PTX to cubin, by the driver ----------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_ASSEMBLER_H
#define BACKHAUL_PLUGIN_NVPTX_ASSEMBLER_H

#include "plugin-nvptx/Context.h"

namespace backhaul::nvptx {

/// Compiles PTX to a cubin for the device of \p Context, which must be current.
/// The driver could load the PTX directly, but then its symbols could not be
/// listed.
Expected<std::vector<char>> assemblePTX(ContextTy &Context, StringRef Text);

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_ASSEMBLER_H
