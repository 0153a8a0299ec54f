//===- Routine.h - The frame of an API routine ------------------*- C++ -*-===//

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

/// As runRoutine(), for the routines that host functions may call: they get
/// \p InHostFunction instead, which must make no driver call.
bool runRoutine(
    RoutineTy Routine, function_ref<Error()> Body,
    function_ref<Error(const reverse::CurrentCallTy &)> InHostFunction);

/// Shows the tools \p Body's operations as the routine's.
Error observe(RoutineTy Routine, function_ref<Error()> Body);

/// Prints a failure, and returns whether there was none.
bool reportRoutine(const char *Name, Error Err);

/// Fails unless \p Number is the host or the device that is waiting. Returns
/// whether it is the latter.
Expected<bool> isCallingDevice(const reverse::CurrentCallTy &Call, int Number);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_ENTRY_ROUTINE_H
