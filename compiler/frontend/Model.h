//===- Model.h - A region after the data rules are applied ------*- C++ -*-===//
//
// Analysis builds the same model in the host and device compilations, which is
// why the two lowerings agree on arguments and names.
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

/// The part of ItemTy::Type that names the item.
constexpr uint64_t NameBits = ~uint64_t(0) << reverse::ItemNameShift;

/// `[Lower]`, `[Lower:Length]` or `[Lower:]`.
struct Subscript {
  clang::QualType Element;
  /// Null means zero.
  clang::Expr *Lower = nullptr;
  /// Set for `*(p - Lower)`.
  bool IsNegated = false;
  clang::Expr *Length = nullptr;
  /// The array to whose end a section without a length runs.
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

/// A position within one object: members give the offset.
struct Place {
  int64_t Offset = 0;
  std::vector<Subscript> Subscripts;
  /// The array that the first subscript selects from.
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
  /// Of one element, if the item is a section.
  clang::QualType Type;
  /// ItemFlags and the item's name.
  uint64_t Flags = 0;
  const Mapper *Expansion = nullptr;

  void followPointer() { Pointers.push_back(std::exchange(Last, {})); }
};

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
  /// What the clauses call that structure; null for an implied mapper.
  clang::VarDecl *Variable = nullptr;
  std::vector<MapClause> Clauses;
};

/// One argument of RegionTy::Entry.
struct Argument {
  enum KindTy {
    /// The bits of a scalar.
    Literal,
    /// The value of a pointer, translated.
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

  /// Otherwise the host gets a copy.
  bool isTranslated() const { return Kind == Pointer || Kind == Mapped; }
  bool isThis() const { return !Variable && !BoundOf; }
};

/// What encloses a carrier.
struct Surroundings {
  clang::FunctionDecl *Function = nullptr;
  /// The `target` construct, if it is in the same function.
  clang::OMPExecutableDirective *Target = nullptr;
  /// The variables that Target's clauses and device code name.
  llvm::DenseSet<const clang::VarDecl *> UsedOnDevice;
  /// Mappers at block scope, the innermost last.
  std::vector<clang::OMPDeclareMapperDecl *> Mappers;
};

struct Region {
  clang::OMPParallelDirective *Carrier = nullptr;
  clang::FunctionDecl *Function = nullptr;
  /// Evaluated for its side effects only.
  clang::Expr *Condition = nullptr;
  /// `this` comes first.
  std::vector<Argument> Arguments;
  std::vector<MapClause> Clauses;
  std::vector<std::string> ItemNames;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_MODEL_H
