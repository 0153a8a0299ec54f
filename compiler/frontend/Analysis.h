//===- Analysis.h - Apply OpenMP's data rules to a carrier ------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_ANALYSIS_H
#define BACKHAUL_COMPILER_FRONTEND_ANALYSIS_H

#include "compiler/frontend/Mappers.h"

namespace backhaul::plugin {

/// Reports whatever is wrong with the region. The result is meaningful only if
/// there was no error.
Region analyzeRegion(clang::OMPParallelDirective &Carrier,
                     const Surroundings &Where, MapperTable &Mappers);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_ANALYSIS_H
