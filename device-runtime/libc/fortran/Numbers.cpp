//===- Numbers.cpp - Mathematical and numeric intrinsic functions ---------===//
//
// Flang calls some of these by the names that they have in C's library or its
// own. For others it emits LLVM's intrinsics, which the plugin turns into calls
// of `__backhaul_math_` functions.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/gpu/Hardware.h"

namespace backhaul::fortran {

template <typename T>
static BACKHAUL_INLINE T raiseToInteger(T Base, int64_t Exponent) {
  T Power = 1;
  for (int64_t Rest = Exponent; Rest; Rest /= 2, Base *= Base)
    if (Rest % 2)
      Power *= Base;
  return Exponent < 0 ? 1 / Power : Power;
}

static BACKHAUL_INLINE int clampExponent(int64_t Exponent) {
  return device::max<int64_t>(device::min<int64_t>(Exponent, INT32_MAX),
                              INT32_MIN);
}

// NOLINTBEGIN(bugprone-macro-parentheses)

/// Defines libdevice's function \p Name under its C name and the plugin's.
#define BACKHAUL_FORWARD(T, Name, Parameters, Arguments)                       \
  extern "C" T __nv_##Name Parameters;                                         \
  BACKHAUL_ENTRY T Name Parameters { return __nv_##Name Arguments; }           \
  BACKHAUL_ENTRY T __backhaul_math_##Name Parameters {                         \
    return __nv_##Name Arguments;                                              \
  }

#define BACKHAUL_UNARY(Name)                                                   \
  BACKHAUL_FORWARD(double, Name, (double X), (X))                              \
  BACKHAUL_FORWARD(float, Name##f, (float X), (X))
#define BACKHAUL_BINARY(Name)                                                  \
  BACKHAUL_FORWARD(double, Name, (double X, double Y), (X, Y))                 \
  BACKHAUL_FORWARD(float, Name##f, (float X, float Y), (X, Y))

BACKHAUL_UNARY(acos)
BACKHAUL_UNARY(acosh)
BACKHAUL_UNARY(asin)
BACKHAUL_UNARY(asinh)
BACKHAUL_UNARY(atan)
BACKHAUL_UNARY(atanh)
BACKHAUL_UNARY(cos)
BACKHAUL_UNARY(cosh)
BACKHAUL_UNARY(erf)
BACKHAUL_UNARY(erfc)
BACKHAUL_UNARY(erfcx)
BACKHAUL_UNARY(exp)
BACKHAUL_UNARY(exp10)
BACKHAUL_UNARY(exp2)
BACKHAUL_UNARY(j0)
BACKHAUL_UNARY(j1)
BACKHAUL_UNARY(lgamma)
BACKHAUL_UNARY(log)
BACKHAUL_UNARY(log10)
BACKHAUL_UNARY(log2)
BACKHAUL_UNARY(sin)
BACKHAUL_UNARY(sinh)
BACKHAUL_UNARY(tan)
BACKHAUL_UNARY(tanh)
BACKHAUL_UNARY(tgamma)
BACKHAUL_UNARY(y0)
BACKHAUL_UNARY(y1)
BACKHAUL_BINARY(atan2)
BACKHAUL_BINARY(fmod)
BACKHAUL_BINARY(hypot)
BACKHAUL_BINARY(pow)

/// Defines the rest for the real kind \p Kind, whose functions in C end in \p
/// F. Its numbers have \p Digits binary digits, and \p Tiny is the least normal
/// one.
#define BACKHAUL_DEFINE(Kind, T, F, Digits, Tiny)                              \
  BACKHAUL_FORWARD(T, jn##F, (int Order, T X), (Order, X))                     \
  BACKHAUL_FORWARD(T, yn##F, (int Order, T X), (Order, X))                     \
  BACKHAUL_FORWARD(long long, llround##F, (T X), (X))                          \
  extern "C" T __nv_frexp##F(T X, int *Exponent);                              \
  extern "C" T __nv_scalbn##F(T X, int Exponent);                              \
  BACKHAUL_ENTRY int64_t __backhaul_math_lround##F(T X) {                      \
    return llround##F(X);                                                      \
  }                                                                            \
  BACKHAUL_ENTRY T __backhaul_math_powi##F(T X, int64_t Exponent) {            \
    return raiseToInteger(X, Exponent);                                        \
  }                                                                            \
  BACKHAUL_ENTRY T __backhaul_math_ldexp##F(T X, int64_t Exponent) {           \
    return __nv_scalbn##F(X, clampExponent(Exponent));                         \
  }                                                                            \
  BACKHAUL_ENTRY T _FortranAScale##Kind(T X, int64_t Exponent) {               \
    return __backhaul_math_ldexp##F(X, Exponent);                              \
  }                                                                            \
  BACKHAUL_ENTRY T _FortranAErfcScaled##Kind(T X) { return erfcx##F(X); }      \
  BACKHAUL_ENTRY T _FortranAModReal##Kind(T X, T P, const char *, int) {       \
    return fmod##F(X, P);                                                      \
  }                                                                            \
  BACKHAUL_ENTRY T _FortranAModuloReal##Kind(T X, T P, const char *, int) {    \
    T Rest = fmod##F(X, P);                                                    \
    return Rest == 0               ? __builtin_copysign##F(0, P)               \
           : (Rest < 0) != (P < 0) ? Rest + P                                  \
                                   : Rest;                                     \
  }                                                                            \
  BACKHAUL_ENTRY int32_t _FortranAExponent##Kind##_4(T X) {                    \
    int Exponent = INT32_MAX;                                                  \
    if (__builtin_isfinite(X))                                                 \
      __nv_frexp##F(X, &Exponent);                                             \
    return Exponent;                                                           \
  }                                                                            \
  BACKHAUL_ENTRY T _FortranAFraction##Kind(T X) {                              \
    int Exponent = 0;                                                          \
    return __builtin_isfinite(X) ? __nv_frexp##F(X, &Exponent) : X - X;        \
  }                                                                            \
  BACKHAUL_ENTRY T _FortranASetExponent##Kind(T X, int64_t Exponent) {         \
    return _FortranAScale##Kind(_FortranAFraction##Kind(X), Exponent);         \
  }                                                                            \
  BACKHAUL_ENTRY T _FortranARRSpacing##Kind(T X) {                             \
    return _FortranASetExponent##Kind(__builtin_fabs##F(X), Digits);           \
  }                                                                            \
  BACKHAUL_ENTRY T _FortranASpacing##Kind(T X) {                               \
    if (!__builtin_isfinite(X))                                                \
      return X - X;                                                            \
    T Step = __nv_scalbn##F(1, _FortranAExponent##Kind##_4(X) - Digits);       \
    return X == 0 ? Tiny : device::max(Step, Tiny);                            \
  }
BACKHAUL_DEFINE(4, float, f, __FLT_MANT_DIG__, __FLT_MIN__)
BACKHAUL_DEFINE(8, double, , __DBL_MANT_DIG__, __DBL_MIN__)
#undef BACKHAUL_DEFINE
#undef BACKHAUL_BINARY
#undef BACKHAUL_UNARY
#undef BACKHAUL_FORWARD

// NOLINTEND(bugprone-macro-parentheses)

// NEAREST signals overflow through these. A GPU has no exception flags.
BACKHAUL_ENTRY int _FortranAMapException(int Exceptions) { return Exceptions; }
BACKHAUL_ENTRY void _FortranAferaiseexcept(int) {}

} // namespace backhaul::fortran
