//===- RealMath.h - The real functions behind the complex ones --*- C++ -*-===//
//
// They come from libdevice on the GPU, and from libm in the unit tests.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_DEVICE_RUNTIME_LIBC_REALMATH_H
#define BACKHAUL_DEVICE_RUNTIME_LIBC_REALMATH_H

#ifdef __NVPTX__
#define BACKHAUL_REAL_FUNCTION(Name) __asm__("__nv_" #Name)
#else
#define BACKHAUL_REAL_FUNCTION(Name) __asm__(#Name)
#endif

namespace backhaul::libc::real {

double sqrt(double X) BACKHAUL_REAL_FUNCTION(sqrt);
double hypot(double X, double Y) BACKHAUL_REAL_FUNCTION(hypot);
double exp(double X) BACKHAUL_REAL_FUNCTION(exp);
double log(double X) BACKHAUL_REAL_FUNCTION(log);
double log1p(double X) BACKHAUL_REAL_FUNCTION(log1p);
double sin(double X) BACKHAUL_REAL_FUNCTION(sin);
double cos(double X) BACKHAUL_REAL_FUNCTION(cos);
double tan(double X) BACKHAUL_REAL_FUNCTION(tan);
double atan2(double Y, double X) BACKHAUL_REAL_FUNCTION(atan2);
double sinh(double X) BACKHAUL_REAL_FUNCTION(sinh);
double cosh(double X) BACKHAUL_REAL_FUNCTION(cosh);
double asinh(double X) BACKHAUL_REAL_FUNCTION(asinh);
double scalbn(double X, int Exponent) BACKHAUL_REAL_FUNCTION(scalbn);
int ilogb(double X) BACKHAUL_REAL_FUNCTION(ilogb);
float hypot(float X, float Y) BACKHAUL_REAL_FUNCTION(hypotf);
float atan2(float Y, float X) BACKHAUL_REAL_FUNCTION(atan2f);

constexpr double Infinity = __builtin_inf();
constexpr double NaN = __builtin_nan("");

inline double abs(double X) { return __builtin_fabs(X); }
inline double withSign(double X, double Of) {
  return __builtin_copysign(X, Of);
}
inline bool isNaN(double X) { return __builtin_isnan(X); }
inline bool isInfinite(double X) { return __builtin_isinf(X); }
inline bool isFinite(double X) { return __builtin_isfinite(X); }

} // namespace backhaul::libc::real

#endif // BACKHAUL_DEVICE_RUNTIME_LIBC_REALMATH_H
