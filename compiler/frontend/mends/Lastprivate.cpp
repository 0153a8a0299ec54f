//===- Lastprivate.cpp - Implement lastprivate(conditional:) --------------===//
//
// Clang keeps the latest assignment in one global variable, which all teams
// share and which is not reset when the construct runs again. With this mend,
// each thread keeps its own latest assignment in a private LatestValue, and the
// team compares them when the construct ends. The clause remains as a plain
// lastprivate that copies nothing out.
//
// For example, thread 0 assigns x = 10 in iteration 2, thread 1 assigns x = 20
// in iteration 5, and thread 2 never assigns. Their LatestValues hold the
// iterations 3, 6 and 0, counted from one. The maximum is 6, so thread 1 stores
// 20 in the original x.
//
//===----------------------------------------------------------------------===//

#include "compiler/MendMarkers.h"
#include "compiler/frontend/Clauses.h"
#include "compiler/frontend/Error.h"
#include "compiler/frontend/Syntax.h"
#include "compiler/frontend/mends/Assignments.h"
#include "compiler/frontend/mends/LatestValue.h"
#include "compiler/frontend/mends/Mends.h"

#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace backhaul::plugin;

namespace {

bool isConditional(const OMPClause *Clause) {
  const auto *Last = dyn_cast<OMPLastprivateClause>(Clause);
  return Last && Last->getKind() == OMPC_LASTPRIVATE_conditional;
}

/// A loop's body or a section.
struct Iteration {
  Stmt **Code;
  /// Counts from zero, in the order of a sequential run.
  Expr *Number;
};

SmallVector<Iteration> iterationsOf(CodeBuilder &B,
                                    OMPExecutableDirective &Directive) {
  CapturedStmt &Captured = *Directive.getInnermostCapturedStmt();
  if (auto *Loop = dyn_cast<OMPLoopDirective>(&Directive))
    return {{&bodySlotOf(Captured), B.integer(Loop->getIterationVariable())}};
  SmallVector<Iteration> Sections;
  for (Stmt *&Section : Captured.getCapturedStmt()->children())
    Sections.push_back({&Section, B.number(Sections.size())});
  return Sections;
}

/// Whether \p Item is a counter of the loop. Every iteration assigns to a
/// counter, so a plain lastprivate is right for it.
bool isCounter(OMPExecutableDirective &Directive, const Expr *Item) {
  auto *Loop = dyn_cast<OMPLoopDirective>(&Directive);
  return Loop &&
         llvm::any_of(Loop->counters(), std::bind_front(isSameItem, Item));
}

/// Why a clause cannot be fixed, as an error message.
struct Refusal {
  SourceLocation Loc;
  std::string Message;
};

std::optional<Refusal> checkClause(CodeBuilder &B,
                                   OMPExecutableDirective &Directive,
                                   OMPLastprivateClause &Clause) {
  auto Refuse = [](SourceLocation Loc, const Twine &Why) {
    return Refusal{Loc, ("'lastprivate(conditional:)' " + Why).str()};
  };
  if (Clause.getPostUpdateExpr())
    return Refuse(Clause.getBeginLoc(), "is not supported for a bit-field");
  if (B.Context.getLangOpts().isCompilingModule())
    return Refuse(Clause.getBeginLoc(), "is not supported in a module");
  for (const Expr *Item : std::as_const(Clause).getVarRefs())
    for (const Iteration &I : iterationsOf(B, Directive))
      if (Assignments Found = findAssignments(*I.Code, Item);
          !Found.Obstacle.empty())
        return Refuse(Found.OutOfReach,
                      "cannot follow an assignment in " + Found.Obstacle);
  return std::nullopt;
}

/// Handles a clause that cannot be fixed. Inside `target` this is an error at
/// once. Elsewhere the device compilation gets a RefusalMarker, so that code
/// which only the host runs still compiles as it does without the plugin.
Stmt *refuse(CodeBuilder &B, OMPExecutableDirective &Directive,
             const MendSite &Site, const Refusal &Why) {
  if (Site.IsInTarget)
    error(B.Context.getDiagnostics(), Why.Loc, "%0", Why.Message);
  if (Site.IsInTarget || !B.Context.getLangOpts().OpenMPIsTargetDevice)
    return &Directive;
  const SourceManager &Sources = B.Context.getSourceManager();
  B.callMarker(
      RefusalMarker,
      {B.number(0),
       B.string(Sources.getExpansionLoc(Why.Loc).printToString(Sources) + ": " +
                Why.Message)});
  B.add(&Directive);
  return B.finish();
}

/// Inserts the statement \p Then after the assignment \p A, and preserves the
/// assignment's value.
void follow(CodeBuilder &B, const Assignment &A, Stmt *Then) {
  auto *E = dyn_cast<Expr>(*A.Slot);
  CompoundStmt *Block = B.block([&] {
    Expr *Result = E && E->isPRValue() ? B.once(E) : nullptr;
    if (!Result)
      B.add(*A.Slot);
    B.add(Then);
    B.add(Result ? Result : B.number(0));
  });
  *A.Slot = Block;
  if (!E)
    return;
  SourceLocation Loc = E->getExprLoc();
  auto *Value = new (B.Context)
      StmtExpr(Block, cast<Expr>(Block->body_back())->getType(), Loc, Loc,
               /*TemplateDepth=*/0);
  *A.Slot = E->isPRValue()
                ? static_cast<Expr *>(Value)
                : BinaryOperator::Create(B.Context, Value, A.Target, BO_Comma,
                                         E->getType(), VK_LValue, OK_Ordinary,
                                         Loc, {});
}

OMPClause *mendClause(CodeBuilder &B, OMPExecutableDirective &Directive,
                      OMPLastprivateClause &Clause, const MendSite &Site,
                      SmallVectorImpl<OMPClause *> &MoreClauses) {
  SmallVector<Expr *> Items(Clause.varlist_begin(), Clause.varlist_end());
  SmallVector<Expr *> Originals(Clause.destination_exprs());
  SmallVector<Expr *> CopiesOut(Clause.assignment_ops());
  for (auto [Item, Original, CopyOut] :
       llvm::zip(Items, Originals, CopiesOut)) {
    if (isCounter(Directive, Item))
      continue;
    CopyOut = B.number(0);
    LatestValue Latest(
        B, Item->getType(), Site,
        isOpenMPWorksharingDirective(Directive.getDirectiveKind()));
    MoreClauses.push_back(Latest.clause());
    for (const Iteration &I : iterationsOf(B, Directive))
      for (const Assignment &A : findAssignments(*I.Code, Item).Found)
        follow(B, A, Latest.record(I.Number, A.Name, Original));
  }
  auto *Plain = OMPLastprivateClause::Create(
      B.Context, Clause.getBeginLoc(), Clause.getLParenLoc(),
      Clause.getEndLoc(), Items, SmallVector<Expr *>(Clause.source_exprs()),
      Originals, CopiesOut, OMPC_LASTPRIVATE_unknown, /*LPKindLoc=*/{},
      /*ColonLoc=*/{}, Clause.getPreInitStmt(), /*PostUpdate=*/nullptr);
  Plain->setPrivateCopies(SmallVector<Expr *>(Clause.private_copies()));
  return Plain;
}

} // namespace

Stmt *backhaul::plugin::mendLastprivate(OMPExecutableDirective &Directive,
                                        const MendSite &Site) {
  if (llvm::none_of(Directive.clauses(), isConditional) || isBroken(&Directive))
    return &Directive;
  CodeBuilder B(&Site.Function, Directive.getBeginLoc());
  SmallVector<OMPClause *> Clauses(Directive.clauses()), MoreClauses;
  auto Conditionals = llvm::make_filter_range(Clauses, isConditional);
  for (OMPClause *Clause : Conditionals)
    if (auto Why =
            checkClause(B, Directive, *cast<OMPLastprivateClause>(Clause)))
      return refuse(B, Directive, Site, *Why);
  for (OMPClause *&Clause : Conditionals)
    Clause = mendClause(B, Directive, *cast<OMPLastprivateClause>(Clause), Site,
                        MoreClauses);
  llvm::append_range(Clauses, MoreClauses);
  setClauses(B.Context, Directive, Clauses);
  return &Directive;
}
