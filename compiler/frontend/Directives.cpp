//===- Directives.cpp - Rewrite directives before clang parses them -------===//
//
// A token watcher on the preprocessor replaces the tokens of OpenMP directives.
// Only the tokens inside a directive change, so the same code handles #pragma,
// _Pragma and [[omp::directive]].
//
//===----------------------------------------------------------------------===//

#include "compiler/frontend/Directives.h"

#include "compiler/frontend/Carrier.h"
#include "compiler/frontend/Error.h"
#include "compiler/frontend/Tokens.h"
#include "compiler/frontend/mends/Disguises.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace backhaul::plugin;

namespace {

/// Finds `device(ancestor:`, even in a directive that is malformed.
const Token *findAncestor(Tokens Directive) {
  for (; Directive.size() >= 4; Directive = Directive.drop_front())
    if (wordOf(Directive[0]) == "device" && Directive[1].is(tok::l_paren) &&
        wordOf(Directive[2]) == "ancestor" && Directive[3].is(tok::colon))
      return &Directive[2];
  return nullptr;
}

/// Sees each token on its way to the parser. Where a directive begins, it reads
/// ahead to the directive's end and puts back the same tokens or others.
class DirectiveWatcher {
public:
  DirectiveWatcher(Preprocessor &PP, DirectiveContext &Context)
      : PP(PP), Diags(PP.getDiagnostics()), Context(Context) {}

  void operator()(const Token &T) {
    if (IsReadingAhead)
      return;
    // The parser is one token behind, so only now is its scope that of the
    // `requires` directive just rewritten.
    if (SourceLocation Loc = std::exchange(Requirement, {});
        Loc.isValid() && !Context.isAtFileScope())
      error(Diags, Loc, "'requires' must be at file or namespace scope");
    if (opensAttributeDirective(T))
      replaceDirective(tok::r_paren);
    else if (T.is(tok::annot_pragma_openmp))
      replaceDirective(tok::annot_pragma_openmp_end);
  }

private:
  /// Whether \p T is the parenthesis in `[[ ... omp ... directive (`. That
  /// pattern also matches `using omp:` and `omp::sequence`. Must see every
  /// token.
  bool opensAttributeDirective(const Token &T) {
    bool Opens = Position == AfterDirective && T.is(tok::l_paren);
    if (T.is(tok::l_square))
      Position = Position == AfterBracket ? InAttribute : AfterBracket;
    else if (T.is(tok::r_square) || Position <= AfterBracket)
      Position = Outside;
    else if (Position == InAttribute)
      Position = wordOf(T) == "omp" ? InOmpAttribute : InAttribute;
    else
      Position = wordOf(T) == "directive" ? AfterDirective : InOmpAttribute;
    return Opens;
  }

  /// Reads up to and including \p Terminator, or the end of the file.
  std::vector<Token> readAhead(tok::TokenKind Terminator) {
    llvm::SaveAndRestore Guard(IsReadingAhead, true);
    std::vector<Token> Input;
    for (unsigned Depth = 0;;) {
      Token &T = Input.emplace_back();
      PP.Lex(T);
      // Remove the token from the preprocessor's cache, so that a parser that
      // backtracks sees only the rewritten directive.
      if (PP.IsPreviousCachedToken(T))
        PP.ReplacePreviousCachedToken({});
      if (T.is(tok::eof) || (T.is(Terminator) && !Depth))
        return Input;
      if (Terminator == tok::r_paren)
        Depth += T.is(tok::l_paren) - T.is(tok::r_paren);
    }
  }

  void replaceDirective(tok::TokenKind Terminator) {
    std::vector<Token> Input = readAhead(Terminator);
    TokenWriter Out(PP, Input.front().getLocation());
    rewrite(Out, Tokens(Input).drop_back());
    Tokens Output = (Out << Tokens(Input.back())).tokens();
    auto Stream = std::make_unique<Token[]>(Output.size());
    llvm::copy(Output, Stream.get());
    PP.EnterTokenStream(std::move(Stream), Output.size(),
                        /*DisableMacroExpansion=*/true, /*IsReinject=*/true);
  }

  void rewrite(TokenWriter &Out, Tokens Directive) {
    StringRef Name = Directive.empty() ? "" : wordOf(Directive.front());
    if (const Token *Ancestor = findAncestor(Directive))
      rewriteAncestor(Out, Directive, Ancestor->getLocation());
    else if (Name == "requires" && !findUnbalanced(Directive))
      rewriteRequires(Out, Directive);
    else if (PP.getLangOpts().OpenMPSimd || findUnbalanced(Directive))
      Out << Directive;
    else
      writeDisguised(Out, Directive, Context);
    SawTarget |= Name == "target";
  }

  void rewriteRequires(TokenWriter &Out, Tokens Directive) {
    SmallVector<Phrase> Clauses = splitPhrases(Directive.drop_front());
    auto *Found = llvm::find_if(Clauses, [](const Phrase &Clause) {
      return soleWordOf(Clause.All) == "reverse_offload";
    });
    if (Found == Clauses.end()) {
      Out << Directive;
      return;
    }
    if (SawTarget && !isRequired())
      error(Diags, Found->location(),
            "'requires reverse_offload' must precede every 'target' construct");
    IsRequired = true;
    Context.declareSyntaxMarker();

    Clauses.erase(Found);
    if (Clauses.empty()) {
      // The parser has already seen the start of a directive, so one must
      // follow. This one is allowed at file scope and has no effect.
      Out.writeSpelled("assumes holds(1)");
      Requirement = Directive.front().getLocation();
      return;
    }
    Out << Directive.take_front();
    for (const Phrase &Clause : Clauses)
      Out << Clause.All;
  }

  bool isRequired() { return IsRequired || Context.isRequiredByHeader(); }

  bool isPlainTarget(Tokens Directive, SourceLocation Loc) {
    if (const Token *Bracket = findUnbalanced(Directive))
      return error(Diags, Bracket->getLocation(),
                   "this bracket has no partner");
    if (wordOf(Directive[0]).ends_with("metadirective") ||
        wordOf(Directive[1]) == "metadirective")
      return error(Diags, Loc,
                   "'device(ancestor: 1)' is not supported in a metadirective");
    static constexpr StringRef Continuations[] = {
        "teams", "parallel", "simd", "data", "enter", "exit", "update"};
    if (wordOf(Directive[0]) != "target" ||
        llvm::is_contained(Continuations, wordOf(Directive[1])))
      return error(Diags, Loc,
                   "'ancestor' is allowed only on a plain 'target' directive");
    return true;
  }

  void rewriteAncestor(TokenWriter &Out, Tokens Directive, SourceLocation Loc) {
    if (!isPlainTarget(Directive, Loc))
      return Out.writeSpelled("nothing");
    if (!isRequired())
      error(Diags, Loc,
            "'device(ancestor: 1)' needs '#pragma omp requires "
            "reverse_offload' earlier in the translation unit");
    Context.declareSyntaxMarker();
    writeCarrier(PP, Directive, Out);
  }

  Preprocessor &PP;
  DiagnosticsEngine &Diags;
  DirectiveContext &Context;
  enum {
    Outside,
    AfterBracket,
    InAttribute,
    InOmpAttribute,
    AfterDirective
  } Position = Outside;
  bool IsReadingAhead = false;
  bool IsRequired = false;
  bool SawTarget = false;
  /// A `requires` directive whose scope is yet to be checked.
  SourceLocation Requirement;
};

} // namespace

void backhaul::plugin::rewriteDirectives(Preprocessor &PP,
                                         DirectiveContext &Context) {
  PP.setTokenWatcher(DirectiveWatcher(PP, Context));
}
