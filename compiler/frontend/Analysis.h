//===- Analysis.h - Apply OpenMP's data rules to a carrier ------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_ANALYSIS_H
#define BACKHAUL_COMPILER_FRONTEND_ANALYSIS_H

#include "compiler/frontend/Mappers.h"

namespace backhaul::plugin {

/// Applies OpenMP's data rules to the region of \p Carrier, and reports any
/// errors in it. The result is meaningful only if there were none.
Region analyzeRegion(clang::OMPParallelDirective &Carrier,
                     const Surroundings &Where, MapperTable &Mappers);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_ANALYSIS_H
