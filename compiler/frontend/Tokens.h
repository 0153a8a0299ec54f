//===- Tokens.h - Take token sequences apart and build new ones -*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_TOKENS_H
#define BACKHAUL_COMPILER_FRONTEND_TOKENS_H

#include "clang/Lex/Preprocessor.h"

#include <string>
#include <vector>

namespace backhaul::plugin {

using Tokens = llvm::ArrayRef<clang::Token>;

/// The spelling of an identifier or keyword; empty for any other token.
inline llvm::StringRef wordOf(const clang::Token &T) {
  if (T.isAnnotation() || !T.getIdentifierInfo())
    return "";
  return T.getIdentifierInfo()->getName();
}

inline llvm::StringRef soleWordOf(Tokens Input) {
  return Input.size() == 1 ? wordOf(Input.front()) : "";
}

inline bool isOpener(const clang::Token &T) {
  using namespace clang::tok;
  return T.isOneOf(l_paren, l_square, l_brace);
}

inline bool isCloser(const clang::Token &T) {
  using namespace clang::tok;
  return T.isOneOf(r_paren, r_square, r_brace);
}

/// The first bracket in \p Input that has no partner, if there is one.
inline const clang::Token *findUnbalanced(Tokens Input) {
  using namespace clang::tok;
  llvm::SmallVector<const clang::Token *> Open;
  for (const clang::Token &T : Input) {
    if (isOpener(T))
      Open.push_back(&T);
    if (!isCloser(T))
      continue;
    TokenKind Partner = T.is(r_paren)    ? l_paren
                        : T.is(r_square) ? l_square
                                         : l_brace;
    if (Open.empty() || Open.pop_back_val()->isNot(Partner))
      return &T;
  }
  return Open.empty() ? nullptr : Open.front();
}

/// Removes and returns the first token, or the whole bracketed group that it
/// opens. \p Input is balanced and not empty.
inline Tokens takeGroup(Tokens &Input) {
  size_t Length = 0;
  int Depth = 0;
  do {
    Depth += isOpener(Input[Length]) - isCloser(Input[Length]);
    ++Length;
  } while (Depth);
  Tokens Group = Input.take_front(Length);
  Input = Input.drop_front(Length);
  return Group;
}

inline Tokens insideOf(Tokens Group) { return Group.drop_front().drop_back(); }

/// Splits at each \p Separator that is outside brackets and `? :`.
inline llvm::SmallVector<Tokens, 4> split(Tokens Input,
                                          clang::tok::TokenKind Separator) {
  llvm::SmallVector<Tokens, 4> Parts;
  const clang::Token *Start = Input.begin();
  unsigned OpenConditionals = 0;
  while (!Input.empty()) {
    const clang::Token &T = takeGroup(Input).front();
    if (T.is(clang::tok::question)) {
      ++OpenConditionals;
    } else if (OpenConditionals) {
      OpenConditionals -= T.is(clang::tok::colon);
    } else if (T.is(Separator)) {
      Parts.emplace_back(Start, &T);
      Start = &T + 1;
    }
  }
  Parts.emplace_back(Start, Input.end());
  return Parts;
}

/// A clause or a modifier: a name, perhaps with arguments in parentheses.
struct Phrase {
  Tokens All;

  llvm::StringRef name() const { return wordOf(All.front()); }
  clang::SourceLocation location() const { return All.front().getLocation(); }
  bool hasArguments() const { return All.size() > 1; }
  Tokens arguments() const {
    return hasArguments() ? insideOf(All.drop_front()) : Tokens();
  }
};

/// Splits \p Input into clauses or modifiers. The commas between them are
/// optional.
inline llvm::SmallVector<Phrase> splitPhrases(Tokens Input) {
  llvm::SmallVector<Phrase> Phrases;
  while (!Input.empty()) {
    if (Input.size() > 1 && Input.front().is(clang::tok::comma))
      Input = Input.drop_front();
    Tokens All = takeGroup(Input);
    if (!Input.empty() && Input.front().is(clang::tok::l_paren))
      All = Tokens(All.begin(), takeGroup(Input).end());
    Phrases.push_back({All});
  }
  return Phrases;
}

/// Builds a token sequence from the user's tokens and from pieces of text.
class TokenWriter {
public:
  /// Diagnostics about tokens that were given as text will point at \p Loc.
  TokenWriter(clang::Preprocessor &PP, clang::SourceLocation Loc)
      : PP(PP), Loc(Loc) {}

  TokenWriter &operator<<(Tokens More) {
    llvm::append_range(Output, More);
    return *this;
  }

  TokenWriter &operator<<(const llvm::Twine &Text) {
    size_t First = Output.size();
    writeSpelled(Text);
    // A location in the preprocessor's scratch buffer would show up in
    // diagnostics as a macro expansion.
    for (clang::Token &T : llvm::drop_begin(Output, First))
      T.setLocation(Loc);
    return *this;
  }

  /// Appends \p Text with locations at which its spelling can be read. Use this
  /// for the names of directives and clauses, which clang reads from their
  /// location.
  void writeSpelled(const llvm::Twine &Text) {
    std::string Buffer = Text.str();
    clang::Lexer Lexer({}, PP.getLangOpts(), Buffer.data(), Buffer.data(),
                       Buffer.data() + Buffer.size());
    clang::Token T;
    for (Lexer.LexFromRawLexer(T); T.isNot(clang::tok::eof);
         Lexer.LexFromRawLexer(T)) {
      llvm::StringRef Spelling(Lexer.getBufferLocation() - T.getLength(),
                               T.getLength());
      PP.CreateString(Spelling, T, Loc, Loc);
      if (T.is(clang::tok::raw_identifier))
        PP.LookUpIdentifierInfo(T);
      Output.push_back(T);
    }
  }

  void moveTo(clang::SourceLocation NewLoc) { Loc = NewLoc; }
  Tokens tokens() const { return Output; }

private:
  clang::Preprocessor &PP;
  clang::SourceLocation Loc;
  std::vector<clang::Token> Output;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_TOKENS_H
