//===- Integers.cpp - Integers from text ----------------------------------===//

#include "device-runtime/libc/Libc.h"

namespace backhaul::libc {
namespace {

constexpr int MaxBase = 36;

/// Returns MaxBase for a character that is no digit in any base.
int getDigitValue(char C) {
  if (isdigit(C))
    return C - '0';
  return isalpha(C) ? tolower(C) - 'a' + 10 : MaxBase;
}

/// A number as strtol and its relatives read it.
class ParsedIntegerTy {
public:
  /// C23 added the prefix "0b", which earlier programs must not see.
  ParsedIntegerTy(const char *Text, char **End, int Base, bool IsC23) {
    const char *Rest = Text;
    if (Base == 0 || (Base >= 2 && Base <= MaxBase))
      Rest = parse(Text, Base, IsC23);
    if (End)
      *End = const_cast<char *>(Rest);
  }

  int64_t getSigned() const {
    if (HasOverflowed || Magnitude > INT64_MAX)
      return IsNegative ? INT64_MIN : INT64_MAX;
    return getUnsigned();
  }

  uint64_t getUnsigned() const {
    if (HasOverflowed)
      return UINT64_MAX;
    return IsNegative ? -Magnitude : Magnitude;
  }

private:
  const char *parse(const char *Text, int Base, bool IsC23) {
    const char *Next = Text;
    while (isspace(*Next))
      ++Next;
    IsNegative = *Next == '-';
    Next += IsNegative || *Next == '+';

    // A prefix counts only if a digit follows it.
    auto SkipPrefix = [&](char Letter, int ItsBase) {
      if ((Base == 0 || Base == ItsBase) && Next[0] == '0' &&
          tolower(Next[1]) == Letter && getDigitValue(Next[2]) < ItsBase) {
        Next += 2;
        Base = ItsBase;
      }
    };
    SkipPrefix('x', 16);
    if (IsC23)
      SkipPrefix('b', 2);
    if (Base == 0)
      Base = *Next == '0' ? 8 : 10;

    const char *First = Next;
    for (; getDigitValue(*Next) < Base; ++Next) {
      HasOverflowed |=
          __builtin_mul_overflow(Magnitude, uint64_t(Base), &Magnitude);
      HasOverflowed |= __builtin_add_overflow(
          Magnitude, uint64_t(getDigitValue(*Next)), &Magnitude);
    }
    return Next == First ? Text : Next;
  }

  uint64_t Magnitude = 0;
  bool IsNegative = false;
  bool HasOverflowed = false;
};

} // namespace

BACKHAUL_C_LINKAGE {

// From version 2.38 on, glibc's headers may call the second name.
#define BACKHAUL_DEFINE_STRTO(Type, Name, Get)                                 \
  Type Name(const char *Text, char **End, int Base) {                          \
    return ParsedIntegerTy(Text, End, Base, /*IsC23=*/false).Get();            \
  }                                                                            \
  Type __isoc23_##Name(const char *Text, char **End, int Base) {               \
    return ParsedIntegerTy(Text, End, Base, /*IsC23=*/true).Get();             \
  }

  BACKHAUL_DEFINE_STRTO(long, strtol, getSigned)
  BACKHAUL_DEFINE_STRTO(long long, strtoll, getSigned)
  BACKHAUL_DEFINE_STRTO(unsigned long, strtoul, getUnsigned)
  BACKHAUL_DEFINE_STRTO(unsigned long long, strtoull, getUnsigned)

  int atoi(const char *Text) { return strtol(Text, nullptr, 10); }
  long atol(const char *Text) { return strtol(Text, nullptr, 10); }
  long long atoll(const char *Text) { return strtoll(Text, nullptr, 10); }

} // BACKHAUL_C_LINKAGE

} // namespace backhaul::libc
