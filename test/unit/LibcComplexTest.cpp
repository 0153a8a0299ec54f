//===- LibcComplexTest.cpp - The device's <complex.h> against glibc's -----===//

#include "device-runtime/libc/Complex.h"
#include "test/unit/Property.h"

#include <cfloat>
#include <cmath>
#include <random>

using namespace backhaul;
namespace complex = libc::complex;
using complex::ComplexTy;

namespace {

/// glibc's results are taken in long double, whose errors do not matter here.
using WideComplexTy = _Complex long double;

WideComplexTy toWide(ComplexTy Z) {
  return __builtin_complex(static_cast<long double>(Z.Re),
                           static_cast<long double>(Z.Im));
}

struct ComplexFunctionTy {
  const char *Name;
  ComplexTy (*Ours)(ComplexTy);
  WideComplexTy (*Theirs)(WideComplexTy);
};

#define COMPLEX_FUNCTION(Name)                                                 \
  {#Name, complex::Name,                                                       \
   [](WideComplexTy Z) { return __builtin_c##Name##l(Z); }}

const ComplexFunctionTy ComplexFunctions[] = {
    COMPLEX_FUNCTION(proj), COMPLEX_FUNCTION(sqrt),  COMPLEX_FUNCTION(exp),
    COMPLEX_FUNCTION(log),  COMPLEX_FUNCTION(sin),   COMPLEX_FUNCTION(cos),
    COMPLEX_FUNCTION(tan),  COMPLEX_FUNCTION(sinh),  COMPLEX_FUNCTION(cosh),
    COMPLEX_FUNCTION(tanh), COMPLEX_FUNCTION(asin),  COMPLEX_FUNCTION(acos),
    COMPLEX_FUNCTION(atan), COMPLEX_FUNCTION(asinh), COMPLEX_FUNCTION(acosh),
    COMPLEX_FUNCTION(atanh)};

/// Whether each part is within 8 epsilons of the right one, and has its sign.
/// C leaves some signs open for arguments that are not finite.
testing::AssertionResult agree(ComplexTy Ours, WideComplexTy Theirs,
                               bool HasSigns) {
  auto IsClose = [&](double Actual, double Expected) {
    if (std::isnan(Expected))
      return std::isnan(Actual);
    if (!HasSigns && (Expected == 0 || std::isinf(Expected)))
      return std::abs(Actual) == std::abs(Expected);
    return std::signbit(Actual) == std::signbit(Expected) &&
           (Actual == Expected ||
            std::abs(Actual - Expected) <=
                8 * DBL_EPSILON * std::abs(Actual) + DBL_MIN);
  };
  ComplexTy Right = {static_cast<double>(__real__ Theirs),
                     static_cast<double>(__imag__ Theirs)};
  if (IsClose(Ours.Re, Right.Re) && IsClose(Ours.Im, Right.Im))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << Ours.Re << ", " << Ours.Im << " for "
                                     << Right.Re << ", " << Right.Im;
}

void expectGlibcsValues(ComplexTy Z) {
  for (const ComplexFunctionTy &Function : ComplexFunctions)
    EXPECT_TRUE(agree(Function.Ours(Z), Function.Theirs(toWide(Z)),
                      std::isfinite(Z.Re) && std::isfinite(Z.Im)))
        << Function.Name << " of " << Z.Re << ", " << Z.Im;
}

/// Each part of a result is NaN, or one of \p Magnitudes with either sign.
std::vector<ComplexTy> combineParts(std::initializer_list<double> Magnitudes) {
  std::vector<double> Parts = {NAN};
  for (double Magnitude : Magnitudes)
    Parts.insert(Parts.end(), {Magnitude, -Magnitude});
  std::vector<ComplexTy> Numbers;
  for (double Re : Parts)
    for (double Im : Parts)
      Numbers.push_back({Re, Im});
  return Numbers;
}

TEST(LibcComplexTest, FunctionsFollowAnnexG) {
  for (ComplexTy Z : combineParts({0, DBL_TRUE_MIN, 1e-200, 0.5, 1, 2, 710,
                                   1400, 1e200, DBL_MAX, INFINITY}))
    expectGlibcsValues(Z);
}

TEST(LibcComplexTest, ArithmeticFollowsAnnexG) {
  std::vector<ComplexTy> Numbers = combineParts({0, 2, INFINITY});
  for (ComplexTy A : Numbers) {
    for (ComplexTy B : Numbers) {
      SCOPED_TRACE(formatText("{0}, {1} and {2}, {3}", A.Re, A.Im, B.Re, B.Im));
      ASSERT_TRUE(agree(complex::multiply(A, B), toWide(A) * toWide(B), false));
      ASSERT_TRUE(agree(complex::divide(A, B), toWide(A) / toWide(B), false));
    }
  }
  for (double Size : {1e-300, 1e300}) {
    ComplexTy A = {3 * Size, Size}, B = {Size, 2 * Size};
    EXPECT_TRUE(agree(complex::divide(A, B), toWide({1, -1}), true));
  }
  EXPECT_TRUE(agree(complex::pow({1, 1}, {0.5, 0.25}),
                    __builtin_cpowl(toWide({1, 1}), toWide({0.5, 0.25})),
                    true));
}

RC_GTEST_PROP(LibcComplexTest, FunctionsAreAccurate, ()) {
  std::mt19937_64 Engine(pick(0, UINT32_MAX));
  auto Draw = [&](double Limit) {
    return std::uniform_real_distribution(-Limit, Limit)(Engine);
  };
  for (double Spread : {1, 4, 10, 60, 1000}) {
    expectGlibcsValues(
        {Draw(1) * std::exp2(Draw(Spread)), Draw(1) * std::exp2(Draw(Spread))});
    // Near the branch points, and near the unit circle.
    double Offset = std::exp2(-std::abs(Draw(std::min(Spread, 40.0))));
    expectGlibcsValues({1 + Draw(Offset), Draw(Offset)});
    double Angle = Draw(4);
    expectGlibcsValues({std::cos(Angle) + Draw(Offset), std::sin(Angle)});
  }
  RC_ASSERT_FALSE(testing::Test::HasFailure());
}

} // namespace
