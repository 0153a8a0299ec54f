//===- Mappers.h - Find and read declared mappers ---------------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_MAPPERS_H
#define BACKHAUL_COMPILER_FRONTEND_MAPPERS_H

#include "compiler/frontend/Model.h"

#include <deque>

namespace backhaul::plugin {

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

#endif // BACKHAUL_COMPILER_FRONTEND_MAPPERS_H
