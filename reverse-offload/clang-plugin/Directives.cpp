//===- Directives.cpp - Rewrite directives before clang parses them -------===//
//
//   target device(ancestor: 1) map(to: a[2:n]) firstprivate(x)
//
// becomes, with M for SyntaxMarker,
//
//   parallel num_threads(M(Region, 1, M(Map, ItemTo, "", &a[M(Section, 2, n)]),
//                          ({ enum BodyTag {...}; 0; }))) firstprivate(x)
//
// Only the inside of the directive changes, so the same rewriting serves
// #pragma, _Pragma and [[omp::directive]]. Expressions keep their own tokens,
// and clang checks them where the user wrote them.
//
//===----------------------------------------------------------------------===//

#include "reverse-offload/clang-plugin/Directives.h"

#include "reverse-offload/clang-plugin/Error.h"
#include "reverse-offload/clang-plugin/Markers.h"
#include "reverse-offload/clang-plugin/Tokens.h"
#include "reverse-offload/protocol/Region.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

#include <optional>

using namespace clang;
using namespace backhaul::plugin;
using namespace backhaul::reverse;

namespace {

std::optional<uint64_t> parseMapType(StringRef Word) {
  return llvm::StringSwitch<std::optional<uint64_t>>(Word)
      .Case("alloc", 0)
      .Case("to", ItemTo)
      .Case("from", ItemFrom)
      .Case("tofrom", ItemTo | ItemFrom)
      .Default(std::nullopt);
}

/// `close` and `ompx_hold` concern device storage, which a region never
/// creates.
std::optional<uint64_t> parseMapModifier(StringRef Word) {
  return llvm::StringSwitch<std::optional<uint64_t>>(Word)
      .Case("always", ItemAlways)
      .Case("present", ItemPresent)
      .Case("close", 0)
      .Case("ompx_hold", 0)
      .Default(std::nullopt);
}

std::optional<uint64_t> parseDefaultRule(StringRef Word) {
  return llvm::StringSwitch<std::optional<uint64_t>>(Word)
      .Case("default", RuleDefault)
      .Case("none", RuleNone)
      .Case("firstprivate", RuleFirstprivate)
      .Case("present", ItemPresent)
      .Default(parseMapType(Word));
}

std::optional<Category> parseCategory(StringRef Word) {
  return llvm::StringSwitch<std::optional<Category>>(Word)
      .Case("scalar", Category::Scalar)
      .Case("pointer", Category::Pointer)
      .Case("aggregate", Category::Aggregate)
      .Case("all", Category::All)
      .Default(std::nullopt);
}

StringRef soleWordOf(Tokens Input) {
  return Input.size() == 1 ? wordOf(Input.front()) : "";
}

/// Finds `device(ancestor:`, even in a directive that is malformed.
const Token *findAncestor(Tokens Directive) {
  for (; Directive.size() >= 4; Directive = Directive.drop_front())
    if (wordOf(Directive[0]) == "device" && Directive[1].is(tok::l_paren) &&
        wordOf(Directive[2]) == "ancestor" && Directive[3].is(tok::colon))
      return &Directive[2];
  return nullptr;
}

/// What precedes the colon in a map clause.
struct MapModifiers {
  uint64_t Flags = 0;
  std::string Mapper;
  SmallVector<Tokens, 4> Iterators;
};

/// Writes the carrier for one directive. A clause with an error is left out, so
/// that the body is still checked.
class CarrierWriter {
public:
  CarrierWriter(Preprocessor &PP, SourceLocation Loc)
      : PP(PP), Diags(PP.getDiagnostics()), Number(PP, Loc), Marked(PP, Loc),
        Kept(PP, Loc) {}

  void addClause(const Phrase &Clause) {
    StringRef Name = Clause.name();
    TokenWriter Out(PP, Clause.location());
    bool IsValid = true;
    if (Name == "private" || Name == "firstprivate")
      Kept << Clause.All;
    else if (Name == "map")
      IsValid = needsArguments(Clause) && writeMap(Out, Clause);
    else if (Name == "defaultmap")
      IsValid = needsArguments(Clause) && writeDefaultmap(Out, Clause);
    else if (Name == "if")
      IsValid =
          isFirst(Clause) && needsArguments(Clause) && writeIf(Out, Clause);
    else if (Name == "device")
      IsValid = isFirst(Clause) && readDevice(Clause);
    else if (Name == "nowait")
      IsValid = isFirst(Clause) && needsNoArguments(Clause);
    else
      reportUnknownClause(Clause);
    if (IsValid && !Out.tokens().empty())
      Marked << "," << Out.tokens();
  }

  void finish(TokenWriter &Out) {
    Out.writeSpelled("parallel");
    // With -fopenmp-simd there are no devices, and clang ignores the carrier.
    if (!PP.getLangOpts().OpenMPSimd) {
      Out.writeSpelled("num_threads");
      open(Out << "(", SyntaxKind::Region);
      Out << (Number.tokens().empty() ? ", 1" : "") << Number.tokens()
          << Marked.tokens()
          << Twine(", __extension__({ enum ") + BodyTag + " { " + BodyTag +
                 "_0 }; 0; })))";
    }
    Out << Kept.tokens();
  }

private:
  static TokenWriter &open(TokenWriter &Out, SyntaxKind Kind) {
    return Out << Twine(SyntaxMarker) + "(" + Twine(static_cast<int>(Kind));
  }

  static void writeOperand(TokenWriter &Out, Tokens Expression) {
    Out << ", (" << Expression << ")";
  }

  void reportUnknownClause(const Phrase &Clause) {
    if (Clause.name().empty())
      error(Diags, Clause.location(), "expected the name of a clause");
    else
      error(Diags, Clause.location(),
            "'%0' is not allowed with 'device(ancestor: 1)'; the clauses are "
            "map, firstprivate, private, defaultmap, if and nowait",
            Clause.name());
  }

  bool isFirst(const Phrase &Clause) {
    return Seen.insert(Clause.name()).second ||
           error(Diags, Clause.location(), "more than one '%0' clause",
                 Clause.name());
  }

  bool needsArguments(const Phrase &P) {
    return !P.arguments().empty() ||
           error(Diags, P.location(), "'%0' needs arguments in parentheses",
                 P.name());
  }

  bool needsNoArguments(const Phrase &P) {
    return !P.hasArguments() ||
           error(Diags, P.location(), "'%0' takes no arguments", P.name());
  }

  bool readDevice(const Phrase &Clause) {
    auto Parts = split(Clause.arguments(), tok::colon);
    if (Parts.size() != 2 || soleWordOf(Parts[0]) != "ancestor" ||
        Parts[1].empty() || split(Parts[1], tok::comma).size() != 1)
      return error(Diags, Clause.location(), "expected 'device(ancestor: 1)'");
    writeOperand(Number, Parts[1]);
    return true;
  }

  bool writeIf(TokenWriter &Out, const Phrase &Clause) {
    auto Parts = split(Clause.arguments(), tok::colon);
    if (Parts.size() > 2 ||
        (Parts.size() == 2 && soleWordOf(Parts[0]) != "target"))
      return error(Diags, Clause.location(),
                   "expected 'if(condition)' or 'if(target: condition)'");
    open(Out, SyntaxKind::If) << ", !(" << Parts.back() << "))";
    return true;
  }

  bool writeDefaultmap(TokenWriter &Out, const Phrase &Clause) {
    auto Parts = split(Clause.arguments(), tok::colon);
    std::optional<uint64_t> Rule = parseDefaultRule(soleWordOf(Parts[0]));
    if (!Rule)
      return error(Diags, Clause.location(),
                   "expected alloc, to, from, tofrom, present, firstprivate, "
                   "none or default in 'defaultmap'");
    std::optional<Category> Covered =
        Parts.size() == 1 ? Category::All : parseCategory(soleWordOf(Parts[1]));
    if (!Covered || Parts.size() > 2)
      return error(Diags, Clause.location(),
                   "expected scalar, pointer, aggregate or all after the colon "
                   "in 'defaultmap'");
    unsigned Mask =
        Covered == Category::All ? ~0U : 1U << static_cast<int>(*Covered);
    if (Defaulted & Mask)
      return error(Diags, Clause.location(),
                   "more than one 'defaultmap' clause for the same category");
    Defaulted |= Mask;
    open(Out, SyntaxKind::Defaultmap)
        << "," + Twine(*Rule) + "," + Twine(static_cast<int>(*Covered)) + ")";
    return true;
  }

  bool readMapper(const Phrase &Modifier, std::string &Name) {
    bool ExpectsWord = Modifier.arguments().front().isNot(tok::coloncolon);
    for (const Token &T : Modifier.arguments()) {
      if (ExpectsWord ? wordOf(T).empty() : T.isNot(tok::coloncolon))
        return error(Diags, T.getLocation(), "expected the name of a mapper");
      Name += ExpectsWord ? wordOf(T) : "::";
      ExpectsWord = !ExpectsWord;
    }
    return true;
  }

  bool readModifiers(const Phrase &Clause, Tokens Input, MapModifiers &Result) {
    if (Input.empty())
      return error(Diags, Clause.location(), "expected a map type before ':'");
    std::optional<uint64_t> Type;
    llvm::StringSet<> Given;
    for (const Phrase &Modifier : splitPhrases(Input)) {
      StringRef Name = Modifier.name();
      std::optional<uint64_t> NewType = parseMapType(Name);
      if (!Given.insert(Name).second || (Type && NewType))
        return error(Diags, Modifier.location(),
                     "'%0' repeats a map type or modifier", Name);
      if (Name == "mapper") {
        if (!needsArguments(Modifier) || !readMapper(Modifier, Result.Mapper))
          return false;
      } else if (Name == "iterator") {
        if (!needsArguments(Modifier))
          return false;
        Result.Iterators = split(Modifier.arguments(), tok::comma);
      } else if (!NewType && !parseMapModifier(Name)) {
        return error(
            Diags, Modifier.location(),
            "expected a map type (to, from, tofrom, alloc) or modifier "
            "(always, close, present, mapper, iterator)");
      } else if (!needsNoArguments(Modifier)) {
        return false;
      } else if (NewType) {
        Type = NewType;
      } else {
        Result.Flags |= *parseMapModifier(Name);
      }
    }
    Result.Flags |= Type.value_or(ItemTo | ItemFrom);
    return true;
  }

  bool writeMap(TokenWriter &Out, const Phrase &Clause) {
    auto Parts = split(Clause.arguments(), tok::colon);
    if (Parts.size() > 2)
      return error(Diags, Clause.location(), "more than one ':' in 'map'");
    MapModifiers Modifiers;
    if (Parts.size() == 1)
      Modifiers.Flags = ItemTo | ItemFrom;
    else if (!readModifiers(Clause, Parts[0], Modifiers))
      return false;

    for (Tokens Definition : Modifiers.Iterators)
      if (!openIterator(Out, Clause, Definition))
        return false;
    open(Out, SyntaxKind::Map)
        << "," + Twine(Modifiers.Flags) + ", \"" + Modifiers.Mapper + "\"";
    for (Tokens Item : split(Parts.back(), tok::comma)) {
      if (Item.empty())
        return error(Diags, Clause.location(), "expected a list item in 'map'");
      Out.moveTo(Item.front().getLocation());
      if (!writeItem(Out << ", __builtin_addressof(", Item))
        return false;
      Out << ")";
    }
    Out << ")";
    for (size_t I = 0; I < Modifiers.Iterators.size(); ++I)
      Out << "); })";
    return true;
  }

  /// \p Definition is `[type] name = begin : end [: step]`.
  bool openIterator(TokenWriter &Out, const Phrase &Clause, Tokens Definition) {
    auto Sides = split(Definition, tok::equal);
    auto Range = split(Sides.back(), tok::colon);
    if (Sides.size() != 2 || Sides[0].empty() ||
        Sides[0].back().isNot(tok::identifier) || Range.size() < 2 ||
        Range.size() > 3)
      return error(Diags, Clause.location(),
                   "expected 'iterator([type] name = begin : end [: step])'");
    Out << "__extension__({" << (Sides[0].size() == 1 ? "int" : "") << Sides[0]
        << "= 0;";
    open(Out, SyntaxKind::Iterator)
        << ", __builtin_addressof(" << Sides[0].take_back() << ")";
    for (Tokens Bound : Range)
      writeOperand(Out, Bound);
    Out << (Range.size() == 2 ? ", 1," : ",");
    return true;
  }

  /// Copies a list item, with each array section turned into a subscript.
  bool writeItem(TokenWriter &Out, Tokens Item) {
    while (!Item.empty()) {
      Tokens Group = takeGroup(Item);
      if (Group.size() == 1) {
        Out << Group;
        continue;
      }
      auto Bounds = split(insideOf(Group), tok::colon);
      bool IsSection = Group.front().is(tok::l_square) && Bounds.size() > 1;
      Out << Group.take_front();
      if (!(IsSection ? writeSection(Out, Group.front(), Bounds)
                      : writeItem(Out, insideOf(Group))))
        return false;
      Out << Group.take_back();
    }
    return true;
  }

  bool writeSection(TokenWriter &Out, const Token &Bracket,
                    ArrayRef<Tokens> Bounds) {
    if (Bounds.size() > 2)
      return error(Diags, Bracket.getLocation(),
                   "an array section in 'map' cannot have a stride");
    open(Out, SyntaxKind::Section);
    if (Bounds[0].empty())
      Out << ", 0";
    else
      writeOperand(Out, Bounds[0]);
    if (!Bounds[1].empty())
      writeOperand(Out, Bounds[1]);
    Out << ")";
    return true;
  }

  Preprocessor &PP;
  DiagnosticsEngine &Diags;
  TokenWriter Number;
  /// Clauses that become arguments of the marker.
  TokenWriter Marked;
  /// Clauses that `parallel` has as well.
  TokenWriter Kept;
  llvm::StringSet<> Seen;
  /// One bit for each Category that has a defaultmap clause.
  unsigned Defaulted = 0;
};

/// Sees each token on its way to the parser. Where a directive begins, it reads
/// ahead to the directive's end and puts back the same tokens or others.
class DirectiveWatcher {
public:
  DirectiveWatcher(Preprocessor &PP, DirectiveContext &Context)
      : PP(PP), Diags(PP.getDiagnostics()), Context(Context) {}

  void operator()(const Token &T) {
    if (IsReadingAhead)
      return;
    // The parser lags by a token, so only now has it reached that directive.
    if (SourceLocation Loc = std::exchange(Requirement, {});
        Loc.isValid() && !Context.isAtFileScope())
      error(Diags, Loc, "'requires' must be at file or namespace scope");
    if (opensAttributeDirective(T))
      replaceDirective(tok::r_paren);
    else if (T.is(tok::annot_pragma_openmp))
      replaceDirective(tok::annot_pragma_openmp_end);
  }

private:
  /// Follows `[[ ... omp ... directive (`, which covers `using omp:` and
  /// `omp::sequence` too.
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
      // A parser that backtracks must not meet the old tokens again.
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
    else
      Out << Directive;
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
      // A directive has begun, so some directive must follow. This one is
      // allowed at file scope and has no effect.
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
    CarrierWriter Carrier(PP, Directive.front().getLocation());
    for (const Phrase &Clause : splitPhrases(Directive.drop_front()))
      Carrier.addClause(Clause);
    Carrier.finish(Out);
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
