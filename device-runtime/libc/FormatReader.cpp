//===- FormatReader.cpp - Split a printf format into pieces ---------------===//

#include "device-runtime/libc/FormatReader.h"

namespace backhaul::libc {

uint8_t FormatReaderTy::readFlags() {
  for (uint8_t Flags = 0;; ++Next) {
    // The flag for thousands' separators means nothing in the "C" locale.
    if (*Next == '\'')
      continue;
    const char *Flag = strchr(FormatFlagLetters, *Next);
    if (!Flag || !*Flag)
      return Flags;
    Flags |= 1 << (Flag - FormatFlagLetters);
  }
}

int32_t FormatReaderTy::readNumber() {
  if (*Next == '*') {
    ++Next;
    return va_arg(Arguments, int);
  }
  int64_t Number = 0;
  for (; isdigit(*Next) && Number <= INT32_MAX; ++Next)
    Number = Number * 10 + (*Next - '0');
  HasFailed |= Number > INT32_MAX;
  return Number;
}

void FormatReaderTy::readLength() {
  IntegerSize = sizeof(int);
  for (; *Next && strchr("hljztL", *Next); ++Next)
    IntegerSize = *Next == 'h' ? (IntegerSize + 1) / 2 : sizeof(int64_t);
}

uint64_t FormatReaderTy::readInteger(bool IsSigned) {
  if (IntegerSize == sizeof(uint64_t))
    return va_arg(Arguments, uint64_t);
  unsigned Unused = 64 - 8 * IntegerSize;
  uint64_t AtTop = uint64_t{va_arg(Arguments, unsigned)} << Unused;
  return IsSigned ? static_cast<int64_t>(AtTop) >> Unused : AtTop >> Unused;
}

void FormatReaderTy::readString(PieceTy &Piece) {
  const void *String = va_arg(Arguments, const void *);
  // The precision may be all that ends the string, so read no further.
  int32_t Limit = Piece.Precision < 0 ? INT32_MAX : Piece.Precision;
  if (!String) {
    String = Limit < 6 ? "" : "(null)";
  } else if (IntegerSize == sizeof(int64_t)) {
    const auto *Wide = static_cast<const wchar_t *>(String);
    Piece.Letter = 'S';
    for (Piece.Precision = 0; Piece.Precision < Limit && Wide[Piece.Precision];
         ++Piece.Precision)
      checkWideCharacter(Wide[Piece.Precision]);
  }
  if (Piece.Letter == 's')
    Piece.Precision = strnlen(static_cast<const char *>(String), Limit);
  Piece.Value = reinterpret_cast<uintptr_t>(String);
}

/// Returns whether the piece's letter is a conversion.
bool FormatReaderTy::readArgument(PieceTy &Piece) {
  char Letter = Piece.Letter;
  if (strchr("diouxXbB", Letter)) {
    Piece.Value = readInteger(Letter == 'd' || Letter == 'i');
  } else if (strchr("aAeEfFgG", Letter)) {
    // The GPU has no type that is wider than double.
    Piece.Value = __builtin_bit_cast(uint64_t, va_arg(Arguments, double));
  } else if (Letter == 's') {
    readString(Piece);
  } else if (Letter == 'c') {
    Piece.Value = va_arg(Arguments, unsigned);
    if (IntegerSize == sizeof(int64_t))
      checkWideCharacter(Piece.Value);
  } else if (Letter == 'p') {
    Piece.Value = reinterpret_cast<uintptr_t>(va_arg(Arguments, void *));
  } else if (Letter == 'n') {
    CountAddress = va_arg(Arguments, void *);
    Piece.Letter = '\0';
  } else {
    return false;
  }
  return true;
}

[[gnu::noinline]] void FormatReaderTy::read(PieceTy &Piece) {
  limitRegisters();
  const char *Text = Next;
  Piece = {};
  CountAddress = nullptr;
  while (*Next && *Next != '%')
    ++Next;
  Piece.TextSize = Next - Text;
  if (!*Next)
    return;
  if (*++Next == '%') {
    ++Next;
    ++Piece.TextSize;
    Piece.ConversionSize = 1;
    return;
  }

  Piece.Flags = readFlags();
  Piece.Width = readNumber();
  if (Piece.Width == INT32_MIN) {
    HasFailed = true;
  } else if (Piece.Width < 0) {
    Piece.Flags |= FormatLeft;
    Piece.Width = -Piece.Width;
  }
  Piece.Precision = -1;
  if (*Next == '.') {
    ++Next;
    Piece.Precision = readNumber();
  }
  readLength();

  Piece.Letter = *Next;
  if (!Piece.Letter || !readArgument(Piece)) {
    Piece.Letter = '\0';
    Piece.TextSize = Next - Text;
    return;
  }
  size_t ConversionSize = ++Next - Text - Piece.TextSize;
  HasFailed |= ConversionSize > UINT16_MAX;
  Piece.ConversionSize = ConversionSize;
}

void FormatReaderTy::storeCount(int64_t Count) const {
  // Both the GPU and the host are little-endian.
  __builtin_memcpy(CountAddress, &Count, IntegerSize);
}

} // namespace backhaul::libc
