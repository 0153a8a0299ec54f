//===- FortranStatements.h - Statements that the host runs ------*- C++ -*-===//
//
// A GPU thread has the host run its output and stop statements, with the host's
// own Fortran library. So formats, units and buffers are those of the rest of
// the program. The thread makes one reverse call for each step of a statement.
// The host collects the steps, and runs them all at the last one, so that no
// unit stays locked while it waits for the device.
//
// Users' binaries embed both sides of this.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_ABI_FORTRANSTATEMENTS_H
#define BACKHAUL_ABI_FORTRANSTATEMENTS_H

#include <stdint.h>

namespace backhaul::fortran {

/// The id of the reverse region, whose arguments are a StepTy and its bytes.
/// The low half is a version, and any change to this file needs a new one.
constexpr uint64_t StatementRegionId = uint64_t{0x464f5254} << 32 | 1;

struct StepTy {
  /// Each comment lists the step's Values, and then says what its bytes are.
  enum KindTy : uint64_t {
    BeginList,        ///< Unit, line.
    BeginFormatted,   ///< Unit, line; the format.
    BeginUnformatted, ///< Unit, line.
    BeginFlush,       ///< Unit, line.
    HandleErrors,     ///< Whether there is an IOSTAT=, and an ERR=.
    SetAdvance,       ///< The value of ADVANCE=.
    Items,            ///< Type code, size and number of the items; the items.
    End,              ///< The host sets the first value to the status.
    Stop,             ///< Whether it is ERROR STOP, whether quiet, the code.
    StopWithText,     ///< Whether it is ERROR STOP, whether quiet; the text.
    Exit,             ///< Status.
  };

  KindTy Kind;
  /// The host sets this in a statement's first step, for use in the others.
  void *Statement;
  uint64_t NumBytes;
  int64_t Values[3];
};
static_assert(sizeof(StepTy) == 48);

} // namespace backhaul::fortran

#endif // BACKHAUL_ABI_FORTRANSTATEMENTS_H
