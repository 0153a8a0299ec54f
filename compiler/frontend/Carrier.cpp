//===- Carrier.cpp - Rewrite a reverse region as `parallel` ---------------===//
//
// Each clause that `parallel` lacks becomes a nested call of SyntaxMarker in
// the carrier's num_threads clause; Carrier.h has an example. The user's
// expressions keep their own tokens, so clang's diagnostics point at the
// original source.
//
//===----------------------------------------------------------------------===//

#include "compiler/frontend/Carrier.h"

#include "compiler/Markers.h"
#include "compiler/frontend/Error.h"
#include "compiler/frontend/Model.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"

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
      .Case("tofrom", ItemToFrom)
      .Default(std::nullopt);
}

/// `close` and `ompx_hold` are accepted and ignored: they concern device
/// storage, which a reverse region never creates.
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
    Result.Flags |= Type.value_or(ItemToFrom);
    return true;
  }

  bool writeMap(TokenWriter &Out, const Phrase &Clause) {
    auto Parts = split(Clause.arguments(), tok::colon);
    if (Parts.size() > 2)
      return error(Diags, Clause.location(), "more than one ':' in 'map'");
    MapModifiers Modifiers;
    if (Parts.size() == 1)
      Modifiers.Flags = ItemToFrom;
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

  /// Declares an iterator in a statement expression and begins its marker. The
  /// caller closes both. \p Definition is `[type] name = begin : end [: step]`.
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
  /// The clauses that `parallel` also accepts, which are copied unchanged.
  TokenWriter Kept;
  llvm::StringSet<> Seen;
  /// One bit for each Category that has a defaultmap clause.
  unsigned Defaulted = 0;
};

} // namespace

void backhaul::plugin::writeCarrier(Preprocessor &PP, Tokens Directive,
                                    TokenWriter &Out) {
  CarrierWriter Carrier(PP, Directive.front().getLocation());
  for (const Phrase &Clause : splitPhrases(Directive.drop_front()))
    Carrier.addClause(Clause);
  Carrier.finish(Out);
}
