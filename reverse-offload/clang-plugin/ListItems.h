//===- ListItems.h - Read list items and find their mappers -----*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_LISTITEMS_H
#define BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_LISTITEMS_H

#include "reverse-offload/clang-plugin/Model.h"

#include <deque>
#include <optional>

namespace backhaul::plugin {

/// Reads an item of a map clause, and reports what is wrong with it.
std::optional<ListItem> readListItem(clang::ASTContext &Context,
                                     clang::Expr *Item);

/// Reads a member access in a body, which unlike a list item may name a
/// bit-field. Reports nothing.
std::optional<ListItem> readMemberUse(clang::ASTContext &Context,
                                      clang::Expr *Use);

/// The item as the user wrote it.
std::string spellListItem(clang::ASTContext &Context, clang::Expr *Item);

/// `char[Size]`, the type of an item that is only a range of bytes.
clang::QualType bytesType(clang::ASTContext &Context, int64_t Size);

/// The parts of \p Whole, which has a constant place and size, that are in none
/// of \p Holes.
std::vector<ListItem> carveOut(clang::ASTContext &Context,
                               const ListItem &Whole,
                               std::vector<ByteRange> Holes);

/// The mappers of one translation unit.
class MapperTable {
public:
  explicit MapperTable(clang::ASTContext &Context) : Context(Context) {}

  /// Gives \p Item the mapper called \p Name, or else its type's default one if
  /// it has any. Returns false after an error.
  bool apply(ListItem &Item, llvm::StringRef Name, const Surroundings &Where,
             clang::SourceLocation Loc);

private:
  clang::OMPDeclareMapperDecl *lookUp(llvm::StringRef Name,
                                      clang::QualType Type,
                                      const Surroundings &Where,
                                      clang::SourceLocation Loc);
  const Mapper *getDefault(clang::QualType Type, const Surroundings &Where,
                           clang::SourceLocation Loc);
  const Mapper *getImplied(clang::QualType Type, const Surroundings &Where,
                           clang::SourceLocation Loc);
  const Mapper *getDeclared(clang::OMPDeclareMapperDecl &Declaration,
                            const Surroundings &Where);

  clang::ASTContext &Context;
  std::deque<Mapper> Storage;
  llvm::DenseMap<clang::OMPDeclareMapperDecl *, const Mapper *> Declared;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_LISTITEMS_H
