//===- Markers.h - What the plugin's stages leave for each other *- C++ -*-===//
//
// Clang does not implement reverse offload, so the plugin passes each reverse
// region through clang in other forms. A marker is a call to a function that is
// never defined, by which one stage hands information to a later one.
//
//  1. Directives.cpp finds the directive, and Carrier.cpp rewrites it as a
//     `parallel` directive, the carrier. Clang then parses the body, finds its
//     captures and instantiates it in templates. BodyScope.cpp makes clang
//     check that body as host code.
//  2. Analysis.cpp reads the carrier and applies OpenMP's data rules.
//  3. Before clang generates code, RegionLowerer replaces the carrier with the
//     statements and markers from DeviceLowering.cpp or HostLowering.cpp.
//  4. DevicePass.cpp and HostPass.cpp turn the markers into the calls and
//     tables that reverse-offload/protocol/Region.h describes.
//
// No marker reaches an object file. frontend/Carrier.h has a worked example.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_MARKERS_H
#define BACKHAUL_COMPILER_MARKERS_H

#include "llvm/ADT/StringExtras.h"

#include <cstdint>
#include <string>
#include <vector>

namespace backhaul::plugin {

/// Appends \p Numbers to \p Prefix in hexadecimal, as in "prefix_1F_2". A
/// function with such a name passes the numbers to another compilation or
/// stage.
inline std::string nameWithNumbers(llvm::StringRef Prefix,
                                   llvm::ArrayRef<uint64_t> Numbers) {
  std::string Name = Prefix.str();
  for (uint64_t Number : Numbers)
    Name += "_" + llvm::utohexstr(Number);
  return Name;
}

/// Returns the numbers that nameWithNumbers put after \p Prefix, or none if
/// \p Name lacks that prefix. In C++, \p Name is mangled, and the letter that
/// follows the last number is not a hexadecimal digit.
inline std::vector<uint64_t> numbersInName(llvm::StringRef Prefix,
                                           llvm::StringRef Name) {
  std::vector<uint64_t> Numbers;
  llvm::StringRef Rest = Name.split(Prefix).second;
  for (uint64_t Number;
       Rest.consume_front("_") && !Rest.consumeInteger(16, Number);)
    Numbers.push_back(Number);
  return Numbers;
}

/// What clang passes to the runtime for a construct without a `device` clause.
constexpr int64_t DefaultDeviceNumber = -1;

/// `int SyntaxMarker(SyntaxKind, ...)` holds the clauses that `parallel` does
/// not have. The outermost call is the carrier's num_threads expression.
constexpr char SyntaxMarker[] = "__backhaul_ancestor";

/// The first argument of SyntaxMarker. Each comment lists the further
/// arguments.
enum class SyntaxKind {
  Region,     ///< ancestor number, clauses..., the definition of BodyTag
  If,         ///< condition
  Defaultmap, ///< DefaultRule, Category
  Map,        ///< ItemFlags, "mapper", addresses of the list items...
  Iterator,   ///< variable's address, begin, end, step, next Iterator or Map
  Section,    ///< lower bound[, length]; the call is used as a subscript
};

enum class Category { Scalar, Pointer, Aggregate, All };

/// The behaviour in a `defaultmap` clause: one of these values, or the
/// ItemFlags of a map type.
enum DefaultRule : uint64_t {
  RuleDefault = 1U << 16,
  RuleNone,
  RuleFirstprivate,
};

/// The name of a local enumeration that a carrier defines just before the
/// region's body. Clang reports the definition to plugins both when it parses
/// and when it instantiates, which tells BodyTracker that a body begins.
constexpr char BodyTag[] = "backhaul_ancestor_body";

/// `void CallMarker(RegionId, {Base, Begin, Size, Type}...)` is a reverse call
/// in device code, with four operands for each ItemTy.
constexpr char CallMarker[] = "__backhaul_call_for_fpass_plugin";
enum CallOperand { BaseOperand, BeginOperand, SizeOperand, TypeOperand };
constexpr unsigned OperandsPerItem = 4;

/// `void EntryMarker(EntryOperand...)` identifies the host function that is to
/// become RegionTy::Entry, and holds the other contents of its RegionTy.
constexpr char EntryMarker[] = "__backhaul_entry_for_fpass_plugin";
enum EntryOperand {
  IdOperand,
  IsOffloadedOperand,
  NumArgumentsOperand,
  LocationOperand,
  FirstNameOperand,
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_MARKERS_H
