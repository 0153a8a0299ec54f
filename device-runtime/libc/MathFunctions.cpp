//===- MathFunctions.cpp - What libdevice and clang's headers lack --------===//
//
// These are <complex.h>, the helpers that clang calls to multiply and divide
// complex numbers, and nan. Most float functions compute in double.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/libc/Complex.h"
#include "device-runtime/libc/RealMath.h"

namespace backhaul::libc {

static complex::ComplexTy widen(_Complex double Z) {
  return {__real__ Z, __imag__ Z};
}

template <typename T> static auto narrow(complex::ComplexTy Z) {
  return __builtin_complex(static_cast<T>(Z.Re), static_cast<T>(Z.Im));
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BACKHAUL_DEFINE_COMPLEX(Name, T, Suffix)                               \
  _Complex T c##Name##Suffix(_Complex T Z) {                                   \
    return narrow<T>(complex::Name(widen(Z)));                                 \
  }

#define BACKHAUL_DEFINE_MATH(T, Suffix, Mode)                                  \
  BACKHAUL_DEFINE_COMPLEX(proj, T, Suffix)                                     \
  BACKHAUL_DEFINE_COMPLEX(sqrt, T, Suffix)                                     \
  BACKHAUL_DEFINE_COMPLEX(exp, T, Suffix)                                      \
  BACKHAUL_DEFINE_COMPLEX(log, T, Suffix)                                      \
  BACKHAUL_DEFINE_COMPLEX(sin, T, Suffix)                                      \
  BACKHAUL_DEFINE_COMPLEX(cos, T, Suffix)                                      \
  BACKHAUL_DEFINE_COMPLEX(tan, T, Suffix)                                      \
  BACKHAUL_DEFINE_COMPLEX(sinh, T, Suffix)                                     \
  BACKHAUL_DEFINE_COMPLEX(cosh, T, Suffix)                                     \
  BACKHAUL_DEFINE_COMPLEX(tanh, T, Suffix)                                     \
  BACKHAUL_DEFINE_COMPLEX(asin, T, Suffix)                                     \
  BACKHAUL_DEFINE_COMPLEX(acos, T, Suffix)                                     \
  BACKHAUL_DEFINE_COMPLEX(atan, T, Suffix)                                     \
  BACKHAUL_DEFINE_COMPLEX(asinh, T, Suffix)                                    \
  BACKHAUL_DEFINE_COMPLEX(acosh, T, Suffix)                                    \
  BACKHAUL_DEFINE_COMPLEX(atanh, T, Suffix)                                    \
  _Complex T cpow##Suffix(_Complex T Base, _Complex T Exponent) {              \
    return narrow<T>(complex::pow(widen(Base), widen(Exponent)));              \
  }                                                                            \
  _Complex T conj##Suffix(_Complex T Z) {                                      \
    return __builtin_complex(__real__ Z, -__imag__ Z);                         \
  }                                                                            \
  T creal##Suffix(_Complex T Z) { return __real__ Z; }                         \
  T cimag##Suffix(_Complex T Z) { return __imag__ Z; }                         \
  T cabs##Suffix(_Complex T Z) { return real::hypot(__real__ Z, __imag__ Z); } \
  T carg##Suffix(_Complex T Z) { return real::atan2(__imag__ Z, __real__ Z); } \
  _Complex T __mul##Mode##3(T A, T B, T C, T D) {                              \
    return narrow<T>(complex::multiply({A, B}, {C, D}));                       \
  }                                                                            \
  _Complex T __div##Mode##3(T A, T B, T C, T D) {                              \
    return narrow<T>(complex::divide({A, B}, {C, D}));                         \
  }                                                                            \
  T nan##Suffix(const char * /*Payload*/) { return real::NaN; }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
BACKHAUL_DEFINE_MATH(double, , dc)
BACKHAUL_DEFINE_MATH(float, f, sc)
}

} // namespace backhaul::libc
