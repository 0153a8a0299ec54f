//===- Complex.cpp - Complex arithmetic and functions ---------------------===//
//
// The formulas avoid cancellation, and overflow in intermediate results. Those
// for tanh, asin and acos are W. Kahan's.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/libc/Complex.h"

#include "device-runtime/libc/Libc.h"
#include "device-runtime/libc/RealMath.h"

namespace backhaul::libc::complex {

using real::abs;
using real::Infinity;
using real::isFinite;
using real::isNaN;
using real::NaN;
using real::withSign;

constexpr double HalfPi = 1.5707963267948966;
constexpr double LogOfTwo = 0.6931471805599453;
/// Numbers between these two can be squared and added safely.
constexpr double Tiny = 0x1p-500;
constexpr double Huge = 0x1p500;
/// real::exp() overflows a little above this.
constexpr double MaxExponent = 709;

static bool isInfinite(ComplexTy Z) {
  return real::isInfinite(Z.Re) || real::isInfinite(Z.Im);
}
static bool hasOnlyFiniteParts(ComplexTy Z) {
  return isFinite(Z.Re) && isFinite(Z.Im);
}
static bool hasOnlyNaNs(ComplexTy Z) { return isNaN(Z.Re) && isNaN(Z.Im); }
static double getLargerPart(ComplexTy Z) {
  return __builtin_fmax(abs(Z.Re), abs(Z.Im));
}
static ComplexTy scale(ComplexTy Z, double By) {
  return {Z.Re * By, Z.Im * By};
}
static ComplexTy conjugate(ComplexTy Z) { return {Z.Re, -Z.Im}; }
static ComplexTy timesI(ComplexTy Z) { return {-Z.Im, Z.Re}; }
static ComplexTy overI(ComplexTy Z) { return {Z.Im, -Z.Re}; }

static ComplexTy multiplyPlainly(ComplexTy A, ComplexTy B) {
  return {A.Re * B.Re - A.Im * B.Im, A.Re * B.Im + A.Im * B.Re};
}

/// Returns a finite number that points the same way as \p Z. A part that is NaN
/// counts as zero, and so does a finite part beside an infinite one.
static ComplexTy getDirection(ComplexTy Z) {
  auto Reduce = [IsInfinite = isInfinite(Z)](double Part) {
    return IsInfinite || isNaN(Part) ? withSign(real::isInfinite(Part), Part)
                                     : Part;
  };
  return {Reduce(Z.Re), Reduce(Z.Im)};
}

ComplexTy multiply(ComplexTy A, ComplexTy B) {
  ComplexTy Product = multiplyPlainly(A, B);
  if (hasOnlyNaNs(Product) &&
      (isInfinite(A) || isInfinite(B) ||
       real::isInfinite(getLargerPart(A) * getLargerPart(B))))
    return scale(multiplyPlainly(getDirection(A), getDirection(B)), Infinity);
  return Product;
}

ComplexTy divide(ComplexTy A, ComplexTy B) {
  // Bring the divisor near one, so that its norm stays in range.
  double Size = getLargerPart(B);
  int Shift = isFinite(Size) && Size != 0 ? -real::ilogb(Size) : 0;
  B = {real::scalbn(B.Re, Shift), real::scalbn(B.Im, Shift)};
  double Norm = B.Re * B.Re + B.Im * B.Im;
  ComplexTy Product = multiplyPlainly(A, conjugate(B));
  ComplexTy Quotient = {real::scalbn(Product.Re / Norm, Shift),
                        real::scalbn(Product.Im / Norm, Shift)};
  if (!hasOnlyNaNs(Quotient))
    return Quotient;
  if (Norm == 0)
    return scale(A, withSign(Infinity, B.Re));
  if ((isInfinite(A) && hasOnlyFiniteParts(B)) ||
      (isInfinite(B) && hasOnlyFiniteParts(A)))
    return scale(multiplyPlainly(getDirection(A), conjugate(getDirection(B))),
                 isInfinite(A) ? Infinity : 0);
  return Quotient;
}

ComplexTy proj(ComplexTy Z) {
  return isInfinite(Z) ? ComplexTy{Infinity, withSign(0, Z.Im)} : Z;
}

ComplexTy sqrt(ComplexTy Z) {
  if (real::isInfinite(Z.Im))
    return {Infinity, Z.Im};
  if (Z.Re == 0 && Z.Im == 0)
    return {0, Z.Im};
  double Size = getLargerPart(Z);
  double Root = Size > Huge ? 0.5 : Size < Tiny ? 0x1p100 : 1;
  ComplexTy Scaled = scale(Z, Root * Root);
  double Larger =
      real::sqrt((abs(Scaled.Re) + real::hypot(Scaled.Re, Scaled.Im)) / 2) /
      Root;
  double Smaller = abs(Z.Im) / (2 * Larger);
  if (Z.Re >= 0)
    return {Larger, withSign(Smaller, Z.Im)};
  return {Smaller, withSign(Larger, Z.Im)};
}

/// Returns \p Z * e^\p X, which may be finite although e^X is not.
static ComplexTy scaleByExp(ComplexTy Z, double X) {
  for (int I = 0; I < 2 && X > MaxExponent; ++I, X -= MaxExponent)
    Z = scale(Z, real::exp(MaxExponent));
  return scale(Z, real::exp(X));
}

ComplexTy exp(ComplexTy Z) {
  if (Z.Im == 0)
    return {real::exp(Z.Re), Z.Im};
  if (real::isInfinite(Z.Re) && !isFinite(Z.Im))
    return Z.Re < 0 ? ComplexTy{0, 0} : ComplexTy{Infinity, NaN};
  return scaleByExp({real::cos(Z.Im), real::sin(Z.Im)}, Z.Re);
}

static double getLogOfModulus(ComplexTy Z) {
  double Large = getLargerPart(Z);
  if (Large > 0.5 && Large < 2 && hasOnlyFiniteParts(Z)) {
#pragma clang fp contract(off)
    // Near the unit circle, take |Z|^2 - 1 together with the rounding errors of
    // both squares and of the subtraction.
    double Small = smaller(abs(Z.Re), abs(Z.Im));
    double A = Large * Large;
    double B = Small * Small;
    double Less = A - 1;
    double Errors = __builtin_fma(Large, Large, -A) +
                    __builtin_fma(Small, Small, -B) + (A - (Less + 1));
    return real::log1p(Less + B + Errors) / 2;
  }
  int Shift = Large > Huge ? -1 : Large < Tiny ? 60 : 0;
  Z = scale(Z, real::scalbn(1, Shift));
  return real::log(real::hypot(Z.Re, Z.Im)) - Shift * LogOfTwo;
}

ComplexTy log(ComplexTy Z) {
  return {getLogOfModulus(Z), real::atan2(Z.Im, Z.Re)};
}

ComplexTy pow(ComplexTy Base, ComplexTy Exponent) {
  return exp(multiply(Exponent, log(Base)));
}

/// For Z = x + iy, returns cosh x cos y + i sinh x sin y. If \p IsSine, cosh
/// and sinh change places.
static ComplexTy computeHyperbolic(ComplexTy Z, bool IsSine) {
  auto Order = [&](double Even, double Odd) {
    return IsSine ? ComplexTy{Odd, Even} : ComplexTy{Even, Odd};
  };
  if (!isFinite(Z.Im))
    return real::isInfinite(Z.Re) ? ComplexTy{Infinity, NaN}
                                  : Order(NaN, Z.Re == 0 ? 0 : NaN);
  double Cosine = real::cos(Z.Im);
  double Sine = real::sin(Z.Im);
  ComplexTy Result;
  if (abs(Z.Re) > MaxExponent) {
    // Here cosh x is e^|x| / 2. Halving Sine itself could make it underflow.
    ComplexTy Signs = Order(1, withSign(1, Z.Re));
    double Half = real::exp(MaxExponent) / 2;
    Result = scaleByExp({Signs.Re * Cosine * Half, Signs.Im * Sine * Half},
                        abs(Z.Re) - MaxExponent);
  } else {
    ComplexTy Factors = Order(real::cosh(Z.Re), real::sinh(Z.Re));
    Result = {Factors.Re * Cosine, Factors.Im * Sine};
  }
  if (Z.Im == 0)
    Result.Im = IsSine ? Z.Im : withSign(1, Z.Re) * Z.Im;
  return Result;
}

ComplexTy sinh(ComplexTy Z) { return computeHyperbolic(Z, /*IsSine=*/true); }
ComplexTy cosh(ComplexTy Z) { return computeHyperbolic(Z, /*IsSine=*/false); }

ComplexTy tanh(ComplexTy Z) {
  // From here on, tanh of the real part rounds to one.
  constexpr double Saturated = 22;
  if (isNaN(Z.Re))
    return {NaN, Z.Im == 0 ? Z.Im : NaN};
  if (!isFinite(Z.Im))
    return real::isInfinite(Z.Re) ? ComplexTy{withSign(1, Z.Re), 0}
                                  : ComplexTy{Z.Re == 0 ? Z.Re : NaN, NaN};
  if (abs(Z.Re) > Saturated) {
    double Decay = real::exp(-abs(Z.Re));
    return {withSign(1, Z.Re),
            4 * real::sin(Z.Im) * real::cos(Z.Im) * Decay * Decay};
  }
  double Tangent = real::tan(Z.Im);
  double Beta = 1 + Tangent * Tangent;
  double Sinh = real::sinh(Z.Re);
  double Divisor = 1 + Beta * Sinh * Sinh;
  return {Beta * real::sqrt(1 + Sinh * Sinh) * Sinh / Divisor,
          Tangent / Divisor};
}

/// Does the work of asin and acos, whose imaginary parts differ only in sign.
static ComplexTy computeArc(ComplexTy Z, bool IsSine) {
  // The real part is the angle of a right triangle that has these two legs.
  double Opposite = Z.Re;
  double Adjacent = abs(Z.Im);
  double Height = NaN;
  if (getLargerPart(Z) > Huge) {
    Height = getLogOfModulus(Z) + LogOfTwo;
  } else if (Z.Re == 0) {
    Adjacent = 1;
    Height = real::asinh(Z.Im);
  } else {
    ComplexTy Below = sqrt({1 - Z.Re, -Z.Im});
    ComplexTy Above = sqrt({1 + Z.Re, Z.Im});
    Adjacent = abs(multiplyPlainly(Below, Above).Re);
    Height = real::asinh(multiplyPlainly(conjugate(Below), Above).Im);
  }
  if (IsSine)
    return {real::atan2(Opposite, Adjacent), withSign(Height, Z.Im)};
  return {real::atan2(Adjacent, Opposite), withSign(Height, -Z.Im)};
}

ComplexTy asin(ComplexTy Z) { return computeArc(Z, /*IsSine=*/true); }
ComplexTy acos(ComplexTy Z) { return computeArc(Z, /*IsSine=*/false); }

ComplexTy acosh(ComplexTy Z) {
  ComplexTy Arc = acos(Z);
  return {abs(Arc.Im), withSign(Arc.Re, Z.Im)};
}

ComplexTy atanh(ComplexTy Z) {
  double X = abs(Z.Re);
  double Y = abs(Z.Im);
  // These values stay if the argument is infinite, or is NaN times i.
  double Re = 0;
  double Im = isNaN(Y) || (isNaN(X) && isFinite(Y)) ? NaN : HalfPi;
  if (getLargerPart(Z) > Huge) {
    if (double Half = real::hypot(X / 2, Y / 2); !real::isInfinite(Half))
      Re = X / 4 / Half / Half;
  } else if (X != 0 || !isNaN(Y)) {
    Re = X == 1 && Y < Tiny
             ? (LogOfTwo - real::log(Y)) / 2
             : real::log1p(4 * X / ((1 - X) * (1 - X) + Y * Y)) / 4;
    Im = real::atan2(2 * Y, (1 - X) * (1 + X) - Y * Y) / 2;
  }
  return {withSign(Re, Z.Re), withSign(Im, Z.Im)};
}

ComplexTy sin(ComplexTy Z) { return overI(sinh(timesI(Z))); }
ComplexTy cos(ComplexTy Z) { return cosh(timesI(Z)); }
ComplexTy tan(ComplexTy Z) { return overI(tanh(timesI(Z))); }
ComplexTy asinh(ComplexTy Z) { return timesI(asin(overI(Z))); }
ComplexTy atan(ComplexTy Z) { return overI(atanh(timesI(Z))); }

} // namespace backhaul::libc::complex
