//===- Mappers.h - Find and read declared mappers ---------------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_MAPPERS_H
#define BACKHAUL_COMPILER_FRONTEND_MAPPERS_H

#include "compiler/frontend/Model.h"

#include <deque>

namespace backhaul::plugin {

/// Looks up the mappers of one translation unit, and owns their models.
class MapperTable {
public:
  explicit MapperTable(clang::ASTContext &Context) : Context(Context) {}

  /// Sets the Expansion of \p Item to the mapper called \p Name. If \p Name is
  /// empty or "default", uses the type's default mapper, if any. Returns false
  /// after reporting an error.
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
