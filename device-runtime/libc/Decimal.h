//===- Decimal.h - The exact decimal digits of a double ---------*- C++ -*-===//

#ifndef BACKHAUL_DEVICE_RUNTIME_LIBC_DECIMAL_H
#define BACKHAUL_DEVICE_RUNTIME_LIBC_DECIMAL_H

#include <stdint.h>

namespace backhaul::libc {

/// A binary floating-point number as a large integer times a power of ten. That
/// is exact, because 2^-N is 5^N * 10^-N. A digit is named by its place: place
/// P has the weight 10^P.
class DecimalTy {
public:
  /// The number \p Mantissa * 2^\p Exponent, which a double must be able to
  /// hold.
  DecimalTy(uint64_t Mantissa, int Exponent) {
    if (!Mantissa)
      return;
    int Zeros = __builtin_ctzll(Mantissa);
    Exponent += Zeros;
    for (Mantissa >>= Zeros; Mantissa; Mantissa /= LimbBase)
      Limbs[NumLimbs++] = Mantissa % LimbBase;
    LastPlace = Exponent < 0 ? Exponent : 0;
    uint32_t Base = Exponent < 0 ? 5 : 2;
    for (int Left = Exponent < 0 ? -Exponent : Exponent; Left;) {
      uint32_t Factor = 1;
      for (; Left && Factor <= LimbBase / Base; --Left)
        Factor *= Base;
      multiplyAndAdd(0, Factor, 0);
    }
  }

  unsigned getDigit(int64_t Place) const {
    if (Place < LastPlace || Place >= LastPlace + NumLimbs * LimbDigits)
      return 0;
    int Index = Place - LastPlace;
    return Limbs[Index / LimbDigits] / getPowerOfTen(Index % LimbDigits) % 10;
  }

  /// The place of the first digit that is not zero, or zero if there is none.
  int findFirstPlace() const {
    for (int Place = LastPlace + NumLimbs * LimbDigits; Place-- > LastPlace;)
      if (getDigit(Place))
        return Place;
    return 0;
  }

  /// The place of the last digit that is not zero, looking no lower than \p
  /// Lowest. Returns zero if there is none.
  int findLastPlace(int64_t Lowest) const {
    for (int Place = Lowest > LastPlace ? Lowest : LastPlace;
         Place < LastPlace + NumLimbs * LimbDigits; ++Place)
      if (getDigit(Place))
        return Place;
    return 0;
  }

  /// Rounds to the nearest multiple of 10^\p Place, and a tie to the even one.
  /// The digits below that place mean nothing afterwards.
  void roundAt(int64_t Place) {
    unsigned Next = getDigit(Place - 1);
    if (Next < 5 || (Next == 5 && getDigit(Place) % 2 == 0 &&
                     findLastPlace(LastPlace) == Place - 1))
      return;
    // Adding a half carries into Place, and starts in a limb that exists.
    int Index = Place - 1 - LastPlace;
    multiplyAndAdd(Index / LimbDigits, 1,
                   5 * getPowerOfTen(Index % LimbDigits));
  }

private:
  static constexpr int LimbDigits = 9;
  static constexpr uint32_t LimbBase = 1000000000;
  /// The largest integer is below 2^53 * 5^1074, which has 767 digits.
  static constexpr int MaxLimbs = 86;

  static uint32_t getPowerOfTen(int Exponent) {
    uint32_t Power = 1;
    while (Exponent--)
      Power *= 10;
    return Power;
  }

  /// Works on the limbs from \p First on. \p Factor is at most LimbBase.
  void multiplyAndAdd(int First, uint32_t Factor, uint64_t Carry) {
    for (int I = First; I < NumLimbs; ++I) {
      Carry += uint64_t{Limbs[I]} * Factor;
      Limbs[I] = Carry % LimbBase;
      Carry /= LimbBase;
    }
    if (Carry)
      Limbs[NumLimbs++] = Carry;
  }

  /// The place of the integer's last digit.
  int LastPlace = 0;
  int NumLimbs = 0;
  /// The integer, with its least significant limb first.
  uint32_t Limbs[MaxLimbs];
};

} // namespace backhaul::libc

#endif // BACKHAUL_DEVICE_RUNTIME_LIBC_DECIMAL_H
