//===- Characters.cpp - <ctype.h> -----------------------------------------===//
//
// In C, glibc's header replaces most of these functions with macros that index
// a table, so the tables are here too.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/libc/Libc.h"

namespace backhaul::libc {
namespace {

/// The bits that glibc's macros test on a little-endian machine.
enum CharacterClassTy : uint16_t {
  Blank = 0x1,
  Control = 0x2,
  Punctuation = 0x4,
  Alphanumeric = 0x8,
  Upper = 0x100,
  Lower = 0x200,
  Alphabetic = 0x400,
  Digit = 0x800,
  HexDigit = 0x1000,
  Space = 0x2000,
  Printable = 0x4000,
  Graphic = 0x8000,
};

constexpr bool isBetween(int C, int First, int Last) {
  return First <= C && C <= Last;
}

constexpr int makeLower(int C) { return isBetween(C, 'A', 'Z') ? C + 32 : C; }
constexpr int makeUpper(int C) { return isBetween(C, 'a', 'z') ? C - 32 : C; }

constexpr int classify(int C) {
  constexpr int Visible = Printable | Graphic;
  if (isBetween(C, '0', '9'))
    return Visible | Alphanumeric | Digit | HexDigit;
  if (int Letter = makeLower(C); isBetween(Letter, 'a', 'z'))
    return Visible | Alphanumeric | Alphabetic | (Letter == C ? Lower : Upper) |
           (Letter <= 'f' ? HexDigit : 0);
  if (isBetween(C, '!', '~'))
    return Visible | Punctuation;
  if (C == ' ')
    return Printable | Space | Blank;
  if (isBetween(C, '\t', '\r'))
    return Control | Space | (C == '\t' ? Blank : 0);
  return isBetween(C, 0, 127) ? Control : 0;
}

/// The results of \p Function for each signed or unsigned char.
template <typename T, int (*Function)(int)> struct CharacterTableTy {
  static constexpr int First = -128;
  static constexpr int Last = 255;

  constexpr CharacterTableTy() {
    for (int C = First; C <= Last; ++C)
      Entries[C - First] = Function(C);
  }

  /// Returns the address of a pointer to the entry for zero.
  static const T *const *locate() {
    static constexpr CharacterTableTy Table;
    static constexpr const T *Zero = &Table.Entries[-First];
    return &Zero;
  }

  T Entries[Last - First + 1] = {};
};

} // namespace

BACKHAUL_C_LINKAGE {

  int isalnum(int C) { return classify(C) & Alphanumeric; }
  int isalpha(int C) { return classify(C) & Alphabetic; }
  int isblank(int C) { return classify(C) & Blank; }
  int iscntrl(int C) { return classify(C) & Control; }
  int isdigit(int C) { return classify(C) & Digit; }
  int isgraph(int C) { return classify(C) & Graphic; }
  int islower(int C) { return classify(C) & Lower; }
  int isprint(int C) { return classify(C) & Printable; }
  int ispunct(int C) { return classify(C) & Punctuation; }
  int isspace(int C) { return classify(C) & Space; }
  int isupper(int C) { return classify(C) & Upper; }
  int isxdigit(int C) { return classify(C) & HexDigit; }
  int tolower(int C) { return makeLower(C); }
  int toupper(int C) { return makeUpper(C); }

  const uint16_t *const *__ctype_b_loc() {
    return CharacterTableTy<uint16_t, classify>::locate();
  }
  const int32_t *const *__ctype_tolower_loc() {
    return CharacterTableTy<int32_t, makeLower>::locate();
  }
  const int32_t *const *__ctype_toupper_loc() {
    return CharacterTableTy<int32_t, makeUpper>::locate();
  }

} // BACKHAUL_C_LINKAGE

} // namespace backhaul::libc
