//===- Routine.h - Shared steps of API routines -----------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_ENTRY_ROUTINE_H
#define BACKHAUL_API_OPENMP_ENTRY_ROUTINE_H

#include "api/openmp/entry/Admission.h"
#include "api/openmp/tools/Observation.h"

namespace backhaul::omptarget {

/// What a routine that returns an int gives on failure.
constexpr int RoutineFailed = -1;

/// Runs \p Body, once admitted, and returns whether it succeeded. A failure is
/// printed under the routine's name, unless it is a kernel's fault, which ends
/// the process.
bool runRoutine(RoutineTy Routine, function_ref<Error()> Body);

/// As above, for a routine that host functions may call. Inside a host
/// function, \p InHostFunction runs instead of \p Body, and must make no driver
/// call.
bool runRoutine(
    RoutineTy Routine, function_ref<Error()> Body,
    function_ref<Error(const reverse::CurrentCallTy &)> InHostFunction);

/// Runs \p Body, and reports its data operations to the tools as part of \p
/// Routine.
Error observe(RoutineTy Routine, function_ref<Error()> Body);

/// Prints \p Err under the routine's name, and returns whether it was a
/// success. Ends the process instead if a kernel has faulted.
bool reportRoutine(const char *Name, Error Err);

/// Returns true if \p Number is the device that made the reverse call, and
/// false if it is the host. Fails for any other number.
Expected<bool> isCallingDevice(const reverse::CurrentCallTy &Call, int Number);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_ENTRY_ROUTINE_H
