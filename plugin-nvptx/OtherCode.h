//===- OtherCode.h - Who else may use the CUDA driver -----------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_OTHERCODE_H
#define BACKHAUL_PLUGIN_NVPTX_OTHERCODE_H

namespace backhaul::nvptx {

/// Whether any code in the process but the OpenMP runtime can reach the driver.
/// The driver does not tell what work such code has in flight, except through
/// calls that ruin any graph that is being captured. So where this is true, the
/// plugin leaves out the shortcuts that rely on knowing all of a GPU's work.
bool mayOtherCodeUseDriver();

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_OTHERCODE_H
