//===- Markers.h - What the plugin's stages leave for each other *- C++ -*-===//
//
// Clang knows nothing of reverse offload, so a region travels through it in
// disguise:
//
//  1. Directives finds the directive, and Carrier turns it into `parallel`.
//     Clang then parses the body, finds its captures and instantiates it in
//     templates. BodyScope has clang check that body as host code.
//  2. Analysis reads the carrier and applies OpenMP's data rules.
//  3. RegionLowerer replaces the carrier, before clang generates code, with the
//     ordinary statements and marker calls of DeviceLowering or HostLowering.
//  4. DevicePass and HostPass turn those calls into what Region.h describes.
//
// No marker reaches an object file.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_MARKERS_H
#define BACKHAUL_COMPILER_MARKERS_H

#include "llvm/ADT/StringExtras.h"

#include <cstdint>
#include <string>
#include <vector>

namespace backhaul::plugin {

/// A function's name carries numbers from one compilation or stage to another.
inline std::string nameWithNumbers(llvm::StringRef Prefix,
                                   llvm::ArrayRef<uint64_t> Numbers) {
  std::string Name = Prefix.str();
  for (uint64_t Number : Numbers)
    Name += "_" + llvm::utohexstr(Number);
  return Name;
}

/// Empty for any other function. In C++ the \p Name is mangled, and goes on
/// with a letter that is no digit.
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

/// The first argument of SyntaxMarker, and what follows it.
enum class SyntaxKind {
  Region,     ///< ancestor number, clauses..., the definition of BodyTag
  If,         ///< condition
  Defaultmap, ///< DefaultRule, Category
  Map,        ///< ItemFlags, "mapper", addresses of the list items...
  Iterator,   ///< its address, begin, end, step, an Iterator or a Map
  Section,    ///< lower bound[, length]; the call stands in a subscript
};

enum class Category { Scalar, Pointer, Aggregate, All };

/// What defaultmap says: one of these, or the ItemFlags of a map type.
enum DefaultRule : uint64_t {
  RuleDefault = 1U << 16,
  RuleNone,
  RuleFirstprivate,
};

/// A local enumeration that is defined just before each body. Clang reports
/// that definition to plugins, both when it parses and when it instantiates.
constexpr char BodyTag[] = "backhaul_ancestor_body";

/// `void CallMarker(RegionId, {Base, Begin, Size, Type}...)` in device code.
constexpr char CallMarker[] = "__backhaul_call_for_fpass_plugin";
enum CallOperand { BaseOperand, BeginOperand, SizeOperand, TypeOperand };
constexpr unsigned OperandsPerItem = 4;

/// `void EntryMarker(EntryOperand...)` in the host function that is to become
/// RegionTy::Entry.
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
