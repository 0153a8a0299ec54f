//===- Mappers.cpp - Find and read declared mappers -----------------------===//

#include "compiler/frontend/Mappers.h"

#include "compiler/frontend/Error.h"
#include "compiler/frontend/ListItems.h"
#include "compiler/frontend/Syntax.h"
#include "reverse-offload/protocol/Region.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/ExprOpenMP.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace clang;
using namespace backhaul::plugin;
using namespace backhaul::reverse;

namespace {

uint64_t flagsOf(const OMPMapClause &Clause) {
  uint64_t Flags = 0;
  OpenMPMapClauseKind Type = Clause.getMapType();
  if (Type == OMPC_MAP_to || Type == OMPC_MAP_tofrom)
    Flags |= ItemTo;
  if (Type == OMPC_MAP_from || Type == OMPC_MAP_tofrom)
    Flags |= ItemFrom;
  if (llvm::is_contained(Clause.getMapTypeModifiers(),
                         OMPC_MAP_MODIFIER_always))
    Flags |= ItemAlways;
  if (llvm::is_contained(Clause.getMapTypeModifiers(),
                         OMPC_MAP_MODIFIER_present))
    Flags |= ItemPresent;
  return Flags;
}

std::vector<Iterator> iteratorsOf(OMPMapClause &Clause) {
  std::vector<Iterator> Iterators;
  auto *Modifier = cast_or_null<OMPIteratorExpr>(Clause.getIteratorModifier());
  for (unsigned I = 0; Modifier && I < Modifier->numOfIterators(); ++I) {
    OMPIteratorExpr::IteratorRange Range = Modifier->getIteratorRange(I);
    Iterators.push_back({cast<VarDecl>(Modifier->getIteratorDecl(I)),
                         Range.Begin, Range.End, Range.Step});
  }
  return Iterators;
}

/// Adds to \p Found the mappers called \p Name, which may be qualified, in
/// \p Scope and in the namespaces of its using-directives.
void collectMappers(const DeclContext *Scope, StringRef Name,
                    SmallVectorImpl<OMPDeclareMapperDecl *> &Found,
                    llvm::SmallPtrSet<const DeclContext *, 4> Visited = {}) {
  if (Scope->isFunctionOrMethod() || Scope->isTransparentContext() ||
      !Visited.insert(Scope->getPrimaryContext()).second)
    return;
  auto [First, Rest] = Name.split("::");
  for (NamedDecl *D :
       Scope->lookup(&Scope->getParentASTContext().Idents.get(First))) {
    if (auto *Mapper = dyn_cast<OMPDeclareMapperDecl>(D)) {
      if (Rest.empty())
        Found.push_back(Mapper);
    } else if (auto *Inner = dyn_cast<DeclContext>(D); Inner && !Rest.empty()) {
      collectMappers(Inner, Rest, Found);
    }
  }
  for (UsingDirectiveDecl *Using : Scope->using_directives())
    collectMappers(Using->getNominatedNamespace(), Name, Found, Visited);
}

} // namespace

bool MapperTable::apply(ListItem &Item, StringRef Name,
                        const Surroundings &Where, SourceLocation Loc) {
  QualType Type = Context.getBaseElementType(Item.Type);
  if (Name.empty() || Name == "default") {
    Item.Expansion = getDefault(Type, Where, Loc);
    return true;
  }
  OMPDeclareMapperDecl *Declaration = lookUp(Name, Type, Where, Loc);
  if (!Declaration)
    return error(Context.getDiagnostics(), Loc,
                 "no mapper named '%0' for type %1", Name, Type);
  Item.Expansion = getDeclared(*Declaration, Where);
  return true;
}

OMPDeclareMapperDecl *MapperTable::lookUp(StringRef Name, QualType Type,
                                          const Surroundings &Where,
                                          SourceLocation Loc) {
  RecordDecl *Record = Type->getAsRecordDecl();
  if (!Record)
    return nullptr;
  SmallVector<OMPDeclareMapperDecl *> Candidates;
  if (Name.consume_front("::"))
    collectMappers(Context.getTranslationUnitDecl(), Name, Candidates);
  for (OMPDeclareMapperDecl *Local : llvm::reverse(Where.Mappers))
    if (Local->getName() == Name)
      Candidates.push_back(Local);
  // Searching the scopes around the type approximates argument-dependent
  // lookup.
  for (const DeclContext *Scope :
       {cast<DeclContext>(Where.Function), cast<DeclContext>(Record)})
    for (; Scope; Scope = Scope->getParent())
      collectMappers(Scope, Name, Candidates);

  for (OMPDeclareMapperDecl *Candidate : Candidates)
    if (Context.hasSameUnqualifiedType(Candidate->getType(), Type) &&
        (Candidate->getDeclContext()->isRecord() ||
         Where.Function->isTemplateInstantiation() ||
         Context.getSourceManager().isBeforeInTranslationUnit(
             Candidate->getLocation(), Loc)))
      return Candidate;
  return nullptr;
}

const Mapper *MapperTable::getDefault(QualType Type, const Surroundings &Where,
                                      SourceLocation Loc) {
  if (OMPDeclareMapperDecl *Declaration = lookUp("default", Type, Where, Loc))
    return getDeclared(*Declaration, Where);
  return getImplied(Type, Where, Loc);
}

const Mapper *MapperTable::getImplied(QualType Type, const Surroundings &Where,
                                      SourceLocation Loc) {
  RecordDecl *Record = Type->getAsRecordDecl();
  if (!Record || Record->isUnion())
    return nullptr;
  ListItem Whole;
  Whole.Type = Type;
  Whole.Flags = ItemToFrom;
  MapClause Clause;
  std::vector<ByteRange> Holes;
  auto AddIfMapped = [&](QualType PartType, int64_t Offset) {
    ListItem Part = Whole;
    Part.Type = PartType;
    Part.Last.Offset = Offset;
    if (PartType->isIncompleteType() || !apply(Part, "", Where, Loc) ||
        !Part.Expansion)
      return;
    Clause.Items.push_back(Part);
    // The members of a derived class may lie in the padding of its base.
    CharUnits Size = Context.getTypeInfoDataSizeInChars(PartType).Width;
    Holes.push_back({Offset, Offset + Size.getQuantity()});
  };
  if (auto *Class = dyn_cast<CXXRecordDecl>(Record))
    for (const CXXBaseSpecifier &Base : Class->bases())
      if (!Base.isVirtual())
        AddIfMapped(Base.getType(), offsetOfBase(Context, Class, Base));
  for (FieldDecl *Field : Record->fields())
    AddIfMapped(Field->getType(), Context.getFieldOffset(Field) / 8);
  if (Holes.empty())
    return nullptr;
  llvm::append_range(Clause.Items, carveOut(Context, Whole, Holes));
  return &Storage.emplace_back(Mapper{Type, nullptr, {Clause}});
}

const Mapper *MapperTable::getDeclared(OMPDeclareMapperDecl &Declaration,
                                       const Surroundings &Where) {
  if (const Mapper *Known = Declared.lookup(&Declaration))
    return Known;
  Mapper &New = Storage.emplace_back();
  Declared[&Declaration] = &New;
  New.Type = Declaration.getType();
  New.Variable = variableUsedBy(Declaration.getMapperVarRef());

  for (OMPClause *C : Declaration.clauselists()) {
    auto &Map = *cast<OMPMapClause>(C);
    MapClause Clause{
        iteratorsOf(Map), {}, {Map.varlist_begin(), Map.varlist_end()}};
    DeclarationName Name = Map.getMapperIdInfo().getName();
    for (Expr *E : Clause.Written) {
      std::optional<ListItem> Item = readListItem(Context, E);
      if (!Item)
        continue;
      Item->Flags = flagsOf(Map);
      // Where a mapper lists its own variable, that means the structure's
      // members, and does not apply the same mapper again.
      if (variableUsedBy(E->IgnoreParens()))
        Item->Expansion = getImplied(New.Type, Where, E->getExprLoc());
      else
        apply(*Item, Name ? Name.getAsString() : "", Where, E->getExprLoc());
      Clause.Items.push_back(*Item);
    }
    New.Clauses.push_back(std::move(Clause));
  }
  return &New;
}
