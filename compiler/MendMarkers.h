//===- MendMarkers.h - What the mends leave for their passes ----*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_MENDMARKERS_H
#define BACKHAUL_COMPILER_MENDMARKERS_H

namespace backhaul::plugin {

/// A constant that stands in the first clause of a `target update` until
/// removeDecoy takes it out again.
constexpr char DecoyVariable[] = "__backhaul_decoy";

/// `long StridedMarker(Device, {Rank, IsFrom}...)` is the device number of a
/// `target update`, with a pair for each of its strided sections. The
/// construct's first items are then not data:
///
///  1. For each section come 1 + Rank items that only carry two numbers each,
///     as their address and their size. The first has the address of the first
///     element and the size of a contiguous run. The others have a dimension's
///     stride in bytes and its count, outermost first.
///  2. For each section comes an item with its name, mapper and modifiers.
constexpr char StridedMarker[] = "__backhaul_strided_for_fpass_plugin";

/// `long CopiesMarker(Device, {Argument, Position}...)` is the device number of
/// a `target` region with a task. Each pair has the index of an argument of the
/// kernel, and its position among the items of the `firstprivate` clauses.
constexpr char CopiesMarker[] = "__backhaul_copies_for_fpass_plugin";

/// `void RefusalMarker(0, Message)` stands in code that must not be generated
/// for a device. Only code generation knows which functions a device needs.
constexpr char RefusalMarker[] = "__backhaul_refusal_for_fpass_plugin";

/// An empty function is named with this and with a number that stands for the
/// translation unit, in both the host and the device compilation.
constexpr char UnitMarker[] = "__backhaul_unit";

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_MENDMARKERS_H
