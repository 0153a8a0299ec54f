//===- Texts.cpp - Intrinsic functions of default characters --------------===//

#include "device-runtime/libc/fortran/Array.h"

namespace backhaul::fortran {

/// The shorter text counts as padded with blanks.
extern "C" int _FortranACharacterCompareScalar1(const uint8_t *Left,
                                                const uint8_t *Right,
                                                size_t LeftLength,
                                                size_t RightLength) {
  for (size_t Index = 0; Index < device::max(LeftLength, RightLength);
       ++Index) {
    uint8_t A = Index < LeftLength ? Left[Index] : ' ';
    uint8_t B = Index < RightLength ? Right[Index] : ' ';
    if (A != B)
      return A < B ? -1 : 1;
  }
  return 0;
}

extern "C" size_t _FortranAIndex1(const uint8_t *Text, size_t Length,
                                  const uint8_t *Wanted, size_t WantedLength,
                                  bool IsLast) {
  for (size_t Done = 0; Done + WantedLength <= Length; ++Done) {
    size_t Start = IsLast ? Length - WantedLength - Done : Done;
    if (!_FortranACharacterCompareScalar1(Text + Start, Wanted, WantedLength,
                                          WantedLength))
      return Start + 1;
  }
  return 0;
}

BACKHAUL_ENTRY void _FortranATrim(ArrayTy &Result, const ArrayTy &Text,
                                  const char *File, int Line) {
  PlaceTy{File, Line}.require(Text.Type == Character1,
                              "TRIM's argument has the default kind");
  uint64_t Length = Text.ElementSize;
  while (Length && Text.Base[Length - 1] == ' ')
    --Length;
  Result.allocateResult(Character1, Length, 0);
  copyElements(Result, Text);
}

} // namespace backhaul::fortran
