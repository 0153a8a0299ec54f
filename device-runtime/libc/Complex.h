//===- Complex.h - Complex arithmetic and functions -------------*- C++ -*-===//
//
// Signed zeros, infinities and NaNs give the results of C99's Annex G. The sign
// of a zero tells on which side of a branch cut an argument lies.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_DEVICE_RUNTIME_LIBC_COMPLEX_H
#define BACKHAUL_DEVICE_RUNTIME_LIBC_COMPLEX_H

namespace backhaul::libc::complex {

/// Unlike _Complex double, this has no operators that call back into the
/// library.
struct ComplexTy {
  double Re;
  double Im;
};

ComplexTy multiply(ComplexTy A, ComplexTy B);
ComplexTy divide(ComplexTy A, ComplexTy B);
ComplexTy pow(ComplexTy Base, ComplexTy Exponent);
ComplexTy proj(ComplexTy Z);
ComplexTy sqrt(ComplexTy Z);
ComplexTy exp(ComplexTy Z);
ComplexTy log(ComplexTy Z);
ComplexTy sin(ComplexTy Z);
ComplexTy cos(ComplexTy Z);
ComplexTy tan(ComplexTy Z);
ComplexTy sinh(ComplexTy Z);
ComplexTy cosh(ComplexTy Z);
ComplexTy tanh(ComplexTy Z);
ComplexTy asin(ComplexTy Z);
ComplexTy acos(ComplexTy Z);
ComplexTy atan(ComplexTy Z);
ComplexTy asinh(ComplexTy Z);
ComplexTy acosh(ComplexTy Z);
ComplexTy atanh(ComplexTy Z);

} // namespace backhaul::libc::complex

#endif // BACKHAUL_DEVICE_RUNTIME_LIBC_COMPLEX_H
