//===- Disguises.cpp - Change directives before clang sees them -----------===//

#include "compiler/frontend/mends/Disguises.h"

#include "compiler/MendMarkers.h"

using namespace clang;
using namespace backhaul::plugin;

/// Copies the arguments of a `device` clause, `[modifier :] number`, and makes
/// the number a non-constant expression. A single literal is copied unchanged,
/// and so is a malformed clause, which clang reports.
static void writeDeviceArguments(TokenWriter &Out, Tokens Arguments) {
  Tokens Number = split(Arguments, tok::colon).back();
  if (Number.empty() || split(Number, tok::comma).size() > 1 ||
      (Number.size() == 1 && Number.front().isLiteral())) {
    Out << Arguments;
    return;
  }
  // The builtin returns its operand. The unary plus promotes that to an
  // integer, as the builtin requires.
  Out.moveTo(Number.front().getLocation());
  Out << Arguments.drop_back(Number.size()) << "__builtin_annotation(+("
      << Number << "), \"device\")";
}

static bool hasMotionClause(Tokens Clauses) {
  return llvm::any_of(splitPhrases(Clauses), [](const Phrase &Clause) {
    return Clause.name() == "to" || Clause.name() == "from";
  });
}

void backhaul::plugin::writeDisguised(TokenWriter &Out, Tokens Directive,
                                      DirectiveContext &Context) {
  for (StringRef Previous; !Directive.empty();) {
    Tokens Group = takeGroup(Directive);
    bool IsArguments = Group.front().is(tok::l_paren);
    if (IsArguments && Previous == "device") {
      writeDeviceArguments(Out << Group.take_front(), insideOf(Group));
      Out << Group.take_back();
    } else if (IsArguments && (Previous == "when" || Previous == "otherwise" ||
                               Previous == "default")) {
      // These clauses of a metadirective hold directives.
      writeDisguised(Out << Group.take_front(), insideOf(Group), Context);
      Out << Group.take_back();
    } else {
      Out << Group;
    }
    if (Previous == "target" && soleWordOf(Group) == "update" &&
        hasMotionClause(Directive) && Context.declareDecoy())
      Out.writeSpelled(Twine("to(") + DecoyVariable + ")");
    Previous = soleWordOf(Group);
  }
}
