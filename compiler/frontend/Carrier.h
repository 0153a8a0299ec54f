//===- Carrier.h - Write the directive that carries a region ----*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_CARRIER_H
#define BACKHAUL_COMPILER_FRONTEND_CARRIER_H

#include "compiler/frontend/Tokens.h"

namespace backhaul::plugin {

/// Writes the carrier for \p Directive, a `target` with `device(ancestor: ...)`
/// and balanced brackets. Reports what is wrong with its clauses.
void writeCarrier(clang::Preprocessor &PP, Tokens Directive, TokenWriter &Out);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_CARRIER_H
