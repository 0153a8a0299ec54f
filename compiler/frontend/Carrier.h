//===- Carrier.h - Rewrite a reverse region as `parallel` -------*- C++ -*-===//
//
// Clang does not implement `target device(ancestor: 1)`, so the plugin rewrites
// the directive as a `parallel` directive, the carrier, before the parser sees
// it. The body is unchanged. A carrier is replaced before code generation, and
// never starts a team. For example, with `int a[4], n = 7;` in device code:
//
//   #pragma omp target device(ancestor: 1) map(from: a[1:2])
//   a[1] = a[2] = n;
//
// 1. writeCarrier puts the clauses into calls of SyntaxMarker, here M:
//
//   #pragma omp parallel num_threads(
//       M(Region, 1, M(Map, ItemFrom, "", &a[M(Section, 1, 2)]),
//         ({ enum BodyTag {...}; 0; })))
//   a[1] = a[2] = n;
//
// 2. Clang parses that and captures a and n. analyzeRegion makes them the
// region's two arguments: a is mapped, and the scalar n is passed by value.
//
// 3. In the device compilation, lowerForDevice drops the body and leaves a
// CallMarker. The passes turn that into the following, in which each Type also
// has the bits that select the item's name:
//
//   ItemTy Items[] = {
//       // Base, Begin, Size, Type
//       {a, &a[1], 8, ItemFrom | ItemParameter},
//       {7, 0, 0, ItemLiteral | ItemParameter}};
//   __backhaul_reverse_call(Id, Items, 2);
//
// 4. In the host compilation, lowerForHost and createHostEntries move the body
// into a host function, which an offload entry registers under the same Id:
//
//   void Entry(void **Arguments) {
//     int *a = Arguments[0];
//     int n = (intptr_t)Arguments[1];
//     a[1] = a[2] = n;
//   }
//
// At run time the server finds host storage for the 8 bytes of a[1:2], and
// passes the address 4 bytes below it as Arguments[0]. If that storage is
// temporary, the bytes are copied to the device after Entry returns.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_FRONTEND_CARRIER_H
#define BACKHAUL_COMPILER_FRONTEND_CARRIER_H

#include "compiler/frontend/Tokens.h"

namespace backhaul::plugin {

/// Writes to \p Out the carrier for \p Directive, which is a `target` with
/// `device(ancestor: ...)` and balanced brackets. Reports errors in its
/// clauses.
void writeCarrier(clang::Preprocessor &PP, Tokens Directive, TokenWriter &Out);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_CARRIER_H
