//===- Model.h - A region after the data rules are applied ------*- C++ -*-===//
//
// The description of a reverse region that Analysis.cpp produces and the two
// lowerings consume. It is the same in the host and device compilations, which
// is why both sides agree on the arguments and on the names of items.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_FRONTEND_MODEL_H
#define BACKHAUL_COMPILER_FRONTEND_MODEL_H

#include "reverse-offload/protocol/Region.h"

#include "clang/AST/Type.h"
#include "llvm/ADT/DenseSet.h"

#include <string>
#include <vector>

namespace clang {
class OMPDeclareMapperDecl;
class OMPExecutableDirective;
class OMPParallelDirective;
class VarDecl;
} // namespace clang

namespace backhaul::plugin {

constexpr uint64_t ItemToFrom = reverse::ItemTo | reverse::ItemFrom;

/// The bits of ItemTy::Type that select the item's name in RegionTy::ItemNames.
constexpr uint64_t NameBits = ~uint64_t(0) << reverse::ItemNameShift;

/// `[Lower]`, `[Lower:Length]` or `[Lower:]`.
struct Subscript {
  clang::QualType Element;
  /// Null means zero.
  clang::Expr *Lower = nullptr;
  /// Set for `*(p - Lower)`.
  bool IsNegated = false;
  clang::Expr *Length = nullptr;
  /// For `[Lower:]`, the type of the array to whose end the section runs.
  clang::QualType RestOf = {};

  bool isSection() const { return Length || !RestOf.isNull(); }
};

/// The bytes [Begin, End) of an object.
struct ByteRange {
  int64_t Begin;
  int64_t End;

  static ByteRange everything() { return {0, INT64_MAX}; }
  int64_t size() const { return End - Begin; }
  bool overlaps(ByteRange R) const { return R.Begin < End && Begin < R.End; }
  bool isIn(ByteRange R) const { return R.Begin <= Begin && End <= R.End; }
  bool operator==(const ByteRange &) const = default;
};

/// A position within one object: a constant offset, which comes from member
/// accesses, plus any subscripts.
struct Place {
  int64_t Offset = 0;
  std::vector<Subscript> Subscripts;
  /// The bytes of the array to which the first subscript applies.
  ByteRange Array = ByteRange::everything();

  bool hasSection() const {
    return llvm::any_of(Subscripts, [](auto &S) { return S.isSection(); });
  }
};

struct Mapper;

/// The storage that one list item names. `s.p->a[2:n]` starts at `s`, follows
/// the pointer at the place of `p`, and ends at the place of `a[2:n]`.
struct ListItem {
  /// Null for `this`.
  clang::VarDecl *Root = nullptr;
  clang::Expr *RootExpr = nullptr;
  /// Whether the first object is the root's pointee, not the root itself.
  bool StartsAtPointee = false;
  std::vector<Place> Pointers;
  Place Last;
  /// The item's type, or that of one element if the item is an array section.
  clang::QualType Type;
  /// ItemFlags and name bits, as in ItemTy::Type.
  uint64_t Flags = 0;
  const Mapper *Expansion = nullptr;

  void followPointer() { Pointers.push_back(std::exchange(Last, {})); }
};

/// One iterator of a map clause's `iterator` modifier.
struct Iterator {
  clang::VarDecl *Variable;
  clang::Expr *Begin;
  clang::Expr *End;
  /// Null means one.
  clang::Expr *Step;
};

/// The items are mapped once for each combination of the iterators' values.
struct MapClause {
  std::vector<Iterator> Iterators;
  std::vector<ListItem> Items;
  /// The list items as expressions.
  std::vector<clang::Expr *> Written;
};

/// A declared mapper, or what OpenMP implies for a structure that has members
/// with default mappers. Every item starts at the structure being mapped.
struct Mapper {
  clang::QualType Type;
  /// The variable by which the clauses name the structure; null for an implied
  /// mapper.
  clang::VarDecl *Variable = nullptr;
  std::vector<MapClause> Clauses;
};

/// One argument of RegionTy::Entry.
struct Argument {
  enum KindTy {
    /// The bits of a scalar.
    Literal,
    /// The value of a pointer, translated to the corresponding host address.
    Pointer,
    /// The address of mapped storage.
    Mapped,
    /// The address of a copy.
    Private,
  } Kind;
  /// Null for `this` and for the bound of a variable-length array.
  clang::VarDecl *Variable = nullptr;
  const clang::VariableArrayType *BoundOf = nullptr;
  /// The variable or `this`, as seen from outside the body.
  clang::Expr *Source = nullptr;
  /// Whether the body makes its own copy, with the copy constructor.
  bool IsCopiedByBody = false;
  /// The name bits of ItemTy::Type.
  uint64_t Name = 0;

  /// Whether the argument is a device address translated for the host.
  /// Otherwise the host gets a copy of the value.
  bool isTranslated() const { return Kind == Pointer || Kind == Mapped; }
  bool isThis() const { return !Variable && !BoundOf; }
};

/// The context of a carrier, as far as the data rules depend on it.
struct Surroundings {
  clang::FunctionDecl *Function = nullptr;
  /// The `target` construct, if it is in the same function.
  clang::OMPExecutableDirective *Target = nullptr;
  /// The variables that Target's clauses and device code name.
  llvm::DenseSet<const clang::VarDecl *> UsedOnDevice;
  /// Mappers at block scope, the innermost last.
  std::vector<clang::OMPDeclareMapperDecl *> Mappers;
};

/// One `target device(ancestor: 1)` region.
struct Region {
  clang::OMPParallelDirective *Carrier = nullptr;
  clang::FunctionDecl *Function = nullptr;
  /// The `if` clause's condition, or null. It is evaluated only for its side
  /// effects, since the region runs on the host either way.
  clang::Expr *Condition = nullptr;
  /// If `this` is an argument, it is the first.
  std::vector<Argument> Arguments;
  std::vector<MapClause> Clauses;
  std::vector<std::string> ItemNames;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_MODEL_H
