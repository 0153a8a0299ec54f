//===- Carrier.h - Write the directive that carries a region ----*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_CARRIER_H
#define BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_CARRIER_H

#include "reverse-offload/clang-plugin/Tokens.h"

namespace backhaul::plugin {

/// Writes the carrier for \p Directive, a `target` with `device(ancestor: ...)`
/// and balanced brackets. Reports what is wrong with its clauses.
void writeCarrier(clang::Preprocessor &PP, Tokens Directive, TokenWriter &Out);

} // namespace backhaul::plugin

#endif // BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_CARRIER_H
