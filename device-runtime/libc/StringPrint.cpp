//===- StringPrint.cpp - snprintf and its relatives -----------------------===//
//
// These format on the device. Any number of threads can then do so at once, and
// the program needs no reverse-offload server. Floating-point numbers are
// rounded exactly, so the text is the same as the host's.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/libc/Decimal.h"
#include "device-runtime/libc/FormatReader.h"

namespace backhaul::libc {
namespace {

/// Counts all characters, and stores those that fit.
struct OutputTy {
  void put(char C) {
    if (Length < Capacity)
      Buffer[Length] = C;
    ++Length;
  }

  template <typename CharTy> void put(const CharTy *Text, size_t Size) {
    for (size_t I = 0; I < Size; ++I)
      put(static_cast<char>(Text[I]));
  }

  /// \p Count may be negative, or far beyond the capacity.
  void repeat(char C, int64_t Count) {
    for (; Count > 0 && Length < Capacity; --Count)
      put(C);
    Length += larger<int64_t>(Count, 0);
  }

  char *Buffer;
  size_t Capacity;
  size_t Length = 0;
};

int countDigits(uint64_t Value, unsigned Base) {
  int Count = 0;
  for (; Value; Value /= Base)
    ++Count;
  return Count;
}

/// Prints one conversion. Its field is a sign, a prefix such as "0x" and a
/// body, with padding before, between or after them.
class FieldTy {
public:
  FieldTy(OutputTy &Output, const PieceTy &Piece)
      : Output(Output), Piece(Piece), Letter(tolower(Piece.Letter)),
        MayPadWithZeros(has(FormatZeros)) {}

  void print() {
    if (Piece.Letter == 'S')
      printText(getPointer<wchar_t>(Piece.Value), Piece.Precision);
    else if (Letter == 's')
      printText(getPointer<char>(Piece.Value), Piece.Precision);
    else if (Letter == 'c')
      printText(&Piece.Value, 1);
    else if (Letter == 'p' && !Piece.Value)
      printText("(nil)", 5);
    else if (strchr("aefg", Letter))
      printDouble();
    else
      printInteger();
    Output.repeat(' ', Padding);
  }

private:
  static constexpr int FractionBits = 52;

  bool has(FormatFlags Flag) const { return Piece.Flags & Flag; }
  char inCase(char C) const { return Letter == Piece.Letter ? C : toupper(C); }

  void setSign(bool IsNegative) {
    if (IsNegative || has(FormatPlus))
      Sign = IsNegative ? '-' : '+';
    else if (has(FormatSpace))
      Sign = ' ';
  }

  /// Prints all that comes before a body of \p Size characters, and leaves the
  /// padding that comes after it in Padding.
  [[gnu::noinline]] void begin(int64_t Size) {
    limitRegisters();
    Padding = Piece.Width - Size - (Sign ? 1 : 0) - (PrefixLetter ? 2 : 0);
    if (!has(FormatLeft) && !MayPadWithZeros)
      pad(' ');
    if (Sign)
      Output.put(Sign);
    if (PrefixLetter) {
      Output.put('0');
      Output.put(inCase(PrefixLetter));
    }
    if (!has(FormatLeft))
      pad('0');
  }

  void pad(char C) {
    Output.repeat(C, Padding);
    Padding = 0;
  }

  /// Prints the last \p Count digits of \p Value, from the right, since that is
  /// the order in which division yields them.
  [[gnu::noinline]] void putDigits(uint64_t Value, unsigned Base, int Count) {
    limitRegisters();
    Output.Length += Count;
    for (size_t At = Output.Length; Count--; Value /= Base)
      if (unsigned Digit = Value % Base; --At < Output.Capacity)
        Output.Buffer[At] = Digit < 10 ? '0' + Digit : inCase('a' + Digit - 10);
  }

  template <typename CharTy> void printText(const CharTy *Text, size_t Size) {
    MayPadWithZeros = false;
    begin(Size);
    Output.put(Text, Size);
  }

  void printInteger() {
    uint64_t Value = Piece.Value;
    unsigned Base = 10;
    if (Letter == 'd' || Letter == 'i') {
      bool IsNegative = static_cast<int64_t>(Value) < 0;
      setSign(IsNegative);
      Value = IsNegative ? -Value : Value;
    } else if (Letter == 'o') {
      Base = 8;
    } else if (Letter != 'u') {
      Base = Letter == 'b' ? 2 : 16;
      if (Value && (has(FormatAlternate) || Letter == 'p'))
        PrefixLetter = Letter == 'b' ? 'b' : 'x';
    }
    int NumDigits = countDigits(Value, Base);
    int NumZeros =
        larger((Piece.Precision < 0 ? 1 : Piece.Precision) - NumDigits,
               Letter == 'o' && has(FormatAlternate) ? 1 : 0);
    MayPadWithZeros &= Piece.Precision < 0;
    begin(NumZeros + NumDigits);
    Output.repeat('0', NumZeros);
    putDigits(Value, Base, NumDigits);
  }

  void printDouble() {
    constexpr int Bias = 1023;
    constexpr int NotFinite = 0x7ff;
    setSign(Piece.Value >> 63);
    uint64_t Mantissa = Piece.Value % (uint64_t{1} << FractionBits);
    int Biased = Piece.Value >> FractionBits & NotFinite;
    if (Biased == NotFinite) {
      const char *Names = Letter == Piece.Letter ? "infnan" : "INFNAN";
      return printText(Names + (Mantissa ? 3 : 0), 3);
    }
    if (Biased)
      Mantissa |= uint64_t{1} << FractionBits;
    int Exponent = Mantissa ? larger(Biased, 1) - Bias : 0;
    if (Letter == 'a')
      printHexadecimal(Mantissa, Exponent);
    else
      printDecimal(Mantissa, Exponent - FractionBits);
  }

  /// Prints a number that has \p NumWhole digits before the point, and \p
  /// NumFraction after it. PutDigits(First, Count) prints some of the digits,
  /// which are numbered from zero. There is no exponent if \p Marker is null.
  template <typename PutDigitsTy>
  void printNumber(int NumWhole, int64_t NumFraction, PutDigitsTy PutDigits,
                   char Marker, int Exponent) {
    bool HasPoint = NumFraction || has(FormatAlternate);
    int Magnitude = Exponent < 0 ? -Exponent : Exponent;
    int ExponentSize =
        larger(countDigits(Magnitude, 10), Marker == 'e' ? 2 : 1);
    begin(NumWhole + HasPoint + NumFraction + (Marker ? 2 + ExponentSize : 0));
    PutDigits(0, NumWhole);
    if (HasPoint)
      Output.put('.');
    PutDigits(NumWhole, NumFraction);
    if (Marker) {
      Output.put(inCase(Marker));
      Output.put(Exponent < 0 ? '-' : '+');
      putDigits(Magnitude, 10, ExponentSize);
    }
  }

  [[gnu::noinline]] void printHexadecimal(uint64_t Mantissa, int Exponent) {
    limitRegisters();
    int NumKept = FractionBits / 4;
    if (Piece.Precision < 0) {
      for (; NumKept && Mantissa % 16 == 0; --NumKept)
        Mantissa /= 16;
    } else if (Piece.Precision < NumKept) {
      // Round to the nearest, and a tie to the even neighbour.
      int Shift = 4 * (NumKept - Piece.Precision);
      Mantissa += (uint64_t{1} << (Shift - 1)) - 1 + (Mantissa >> Shift & 1);
      Mantissa >>= Shift;
      NumKept = Piece.Precision;
    }
    PrefixLetter = 'x';
    auto PutDigits = [&](int First, int64_t Count) {
      if (First == 0)
        return putDigits(Mantissa >> 4 * NumKept, 16, 1);
      putDigits(Mantissa, 16, NumKept);
      Output.repeat('0', Count - NumKept);
    };
    printNumber(1, larger(Piece.Precision, NumKept), PutDigits, 'p', Exponent);
  }

  [[gnu::noinline]] void printDecimal(uint64_t Mantissa, int Exponent) {
    limitRegisters();
    DecimalTy Number(Mantissa, Exponent);
    int64_t NumFraction = Piece.Precision < 0 ? 6 : Piece.Precision;
    // The precision of %g includes the digit before the point.
    if (Letter == 'g' && NumFraction)
      --NumFraction;
    Number.roundAt((Letter == 'f' ? 0 : Number.findFirstPlace()) - NumFraction);

    // Rounding may have carried into a new first digit.
    int Top = Number.findFirstPlace();
    bool IsFixed =
        Letter == 'f' || (Letter == 'g' && Top >= -4 && Top <= NumFraction);
    int Units = IsFixed ? 0 : Top;
    if (Letter == 'g') {
      int64_t Last = Top - NumFraction;
      if (!has(FormatAlternate))
        Last = Number.findLastPlace(Last);
      NumFraction = larger<int64_t>(Units - Last, 0);
    }
    Top = larger(Top, Units);

    auto PutDigits = [&](int First, int64_t Count) {
      for (int64_t Place = Top - First;
           Count && Output.Length < Output.Capacity; --Count)
        Output.put('0' + Number.getDigit(Place--));
      Output.Length += Count;
    };
    printNumber(Top - Units + 1, NumFraction, PutDigits, IsFixed ? '\0' : 'e',
                Units);
  }

  OutputTy &Output;
  const PieceTy &Piece;
  /// The conversion's letter in lower case.
  const char Letter;
  bool MayPadWithZeros;
  char Sign = '\0';
  char PrefixLetter = '\0';
  int64_t Padding = 0;
};

} // namespace

BACKHAUL_C_LINKAGE {

  [[gnu::noinline]] int vsnprintf(char *Buffer, size_t Size, const char *Format,
                                  va_list Arguments) {
    limitRegisters();
    OutputTy Output = {Buffer, Size ? Size - 1 : 0};
    FormatReaderTy Reader(Format, Arguments);
    while (!Reader.isDone()) {
      const char *Text = Reader.getPosition();
      PieceTy Piece;
      Reader.read(Piece);
      Output.put(Text, Piece.TextSize);
      if (Reader.wantsCount())
        Reader.storeCount(Output.Length);
      else if (Piece.Letter && !Reader.hasFailed())
        FieldTy(Output, Piece).print();
    }
    if (Size)
      Buffer[smaller(Output.Length, Output.Capacity)] = '\0';
    return Reader.hasFailed() || Output.Length > INT32_MAX ? -1 : Output.Length;
  }

  int vsprintf(char *Buffer, const char *Format, va_list Arguments) {
    return vsnprintf(Buffer, SIZE_MAX, Format, Arguments);
  }

  int snprintf(char *Buffer, size_t Size, const char *Format, ...) {
    BACKHAUL_FORWARD_ARGUMENTS(vsnprintf, Buffer, Size, Format);
  }

  int sprintf(char *Buffer, const char *Format, ...) {
    BACKHAUL_FORWARD_ARGUMENTS(vsprintf, Buffer, Format);
  }

} // BACKHAUL_C_LINKAGE

} // namespace backhaul::libc
