//===- Stages.h - The two places where Backhaul joins a link ----*- C++ -*-===//
//
// Clang links an offloading program with these tools, each running the next:
//
//   clang-linker-wrapper   takes the device code out of the objects
//   clang                  once for each device architecture
//   clang-nvlink-wrapper   makes the GPU's image, with ptxas and nvlink
//
// Clang looks for its tools in the folders that -B names, so backhaul-link can
// stand in front of the first and the last. It uses only their command lines.
// Each function takes the tool's arguments, and returns its exit status.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_LINK_STAGES_H
#define BACKHAUL_COMPILER_LINK_STAGES_H

#include "compiler/link/Tools.h"

namespace backhaul::link {

/// The options that the first stage passes to the second. Users may give the
/// first of them too, with -Wl.
constexpr char BudgetOption[] = "--register-budget=";
constexpr char PtxasOption[] = "--ptxas-arg=";

int linkProgram(ArgumentsTy Arguments);
int linkGPUImage(ArgumentsTy Arguments);

} // namespace backhaul::link

#endif // BACKHAUL_COMPILER_LINK_STAGES_H
