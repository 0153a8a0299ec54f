//===- MendMarkers.h - What the mends leave for their passes ----*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_MENDMARKERS_H
#define BACKHAUL_COMPILER_MENDMARKERS_H

namespace backhaul::plugin {

/// The name of a constant that writeDisguised lists in an extra first clause of
/// a `target update`, to get past a check in clang. removeDecoy deletes the
/// clause.
constexpr char DecoyVariable[] = "__backhaul_decoy";

/// `long StridedMarker(Device, {Rank, IsFrom}...)` wraps the device number of a
/// `target update`, with a pair of operands for each strided section. The
/// construct's first list items then describe those sections and are not data:
///
///  1. Each section has 1 + Rank items that only hold two numbers each, as
///     their address and their size. The first holds the address of the first
///     element and the size of a contiguous run. Each of the others holds a
///     dimension's stride in bytes and its count, outermost first.
///  2. After all of those, each section has one item with its name, mapper and
///     modifiers.
constexpr char StridedMarker[] = "__backhaul_strided_for_fpass_plugin";

/// `long CopiesMarker(Device, {Argument, Position}...)` wraps the device number
/// of a `target nowait` region. Each pair holds the index of a kernel argument,
/// and that variable's position among the items of the `firstprivate` clauses.
constexpr char CopiesMarker[] = "__backhaul_copies_for_fpass_plugin";

/// `void RefusalMarker(0, Message)` is placed in code that a device cannot run,
/// and becomes an error if the code is generated. The front end cannot report
/// the error itself, as only code generation knows which functions a device
/// needs.
constexpr char RefusalMarker[] = "__backhaul_refusal_for_fpass_plugin";

/// The name prefix of an empty function in both the host and the device
/// compilation. The rest of the name is a hash that identifies the translation
/// unit, from which registerStaticVariables makes unique variable names.
constexpr char UnitMarker[] = "__backhaul_unit";

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_MENDMARKERS_H
