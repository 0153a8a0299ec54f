//===- Assembler.h - PTX to cubin, by the driver ----------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_ASSEMBLER_H
#define BACKHAUL_PLUGIN_NVPTX_ASSEMBLER_H

#include "plugin-nvptx/Context.h"

namespace backhaul::nvptx {

/// Returns a cubin for the device of \p Context, which has to be current. The
/// driver could also load PTX as it is, but would not show its symbols.
Expected<std::vector<char>> assemblePTX(ContextTy &Context, StringRef Text);

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_ASSEMBLER_H
