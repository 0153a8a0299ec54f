//===- ListItems.h - Read the list items of map clauses ---------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_LISTITEMS_H
#define BACKHAUL_COMPILER_FRONTEND_LISTITEMS_H

#include "compiler/frontend/Model.h"

#include <optional>

namespace clang {
class CXXBaseSpecifier;
} // namespace clang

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

/// The size of \p Type in bytes.
int64_t sizeOf(clang::ASTContext &Context, clang::QualType Type);
int64_t offsetOfBase(clang::ASTContext &Context,
                     const clang::RecordDecl *Derived,
                     const clang::CXXBaseSpecifier &Base);

/// `char[Size]`, the type of an item that is only a range of bytes.
clang::QualType bytesType(clang::ASTContext &Context, int64_t Size);

/// Returns the parts of \p Whole that lie outside all of \p Holes. \p Whole
/// must have a constant offset and size.
std::vector<ListItem> carveOut(clang::ASTContext &Context,
                               const ListItem &Whole,
                               std::vector<ByteRange> Holes);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_LISTITEMS_H
