//===- Fill.cpp - Repeating a pattern in device memory --------------------===//

#include "plugin-nvptx/Fill.h"

#include <cstring>

namespace backhaul::nvptx {

/// Stores \p Unit, of 1, 2 or 4 bytes, \p Count times at steps of \p Pitch.
static Error fillColumn(ContextTy &Context, CUstream Stream, CUdeviceptr To,
                        StringRef Unit, size_t Pitch, size_t Count) {
  uint32_t Value = 0;
  std::memcpy(&Value, Unit.data(), Unit.size());
  auto Fill = [&](auto Dense, auto Strided) {
    return Context.check(Pitch == Unit.size()
                             ? Dense(To, Value, Count, Stream)
                             : Strided(To, Pitch, Value, 1, Count, Stream),
                         "cuMemsetAsync");
  };
  if (Unit.size() == 4)
    return Fill(Driver.cuMemsetD32Async, Driver.cuMemsetD2D32Async);
  if (Unit.size() == 2)
    return Fill(Driver.cuMemsetD16Async, Driver.cuMemsetD2D16Async);
  return Fill(Driver.cuMemsetD8Async, Driver.cuMemsetD2D8Async);
}

// Fills one column of the pattern at a time. Copies that double the filled part
// would be faster for long patterns, but the driver waits for the stream if
// such a copy is within host memory.
Error startFill(ContextTy &Context, CUstream Stream, CUdeviceptr To,
                StringRef Pattern, size_t Size) {
  // Halve a pattern that repeats itself, so that a zero of any scalar type
  // takes one pass.
  while (Pattern.size() % 2 == 0 &&
         Pattern.ends_with(Pattern.take_front(Pattern.size() / 2)))
    Pattern = Pattern.take_front(Pattern.size() / 2);

  size_t UnitSize = llvm::MinAlign(To | Pattern.size(), 4);
  for (size_t At = 0; At < Pattern.size(); At += UnitSize)
    if (Error Err =
            fillColumn(Context, Stream, To + At, Pattern.substr(At, UnitSize),
                       Pattern.size(), Size / Pattern.size()))
      return Err;
  return Error::success();
}

} // namespace backhaul::nvptx
