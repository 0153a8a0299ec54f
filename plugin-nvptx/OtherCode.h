//===- OtherCode.h - Who else may use the CUDA driver -----------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_OTHERCODE_H
#define BACKHAUL_PLUGIN_NVPTX_OTHERCODE_H

namespace backhaul::nvptx {

/// Whether any code in the process, other than the OpenMP runtime, can call the
/// CUDA driver. The only way to ask the driver about such code's work is
/// through calls that invalidate graph captures. So if this is true, the plugin
/// skips the optimisations that rely on knowing all of a GPU's work.
bool mayOtherCodeUseDriver();

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_OTHERCODE_H
