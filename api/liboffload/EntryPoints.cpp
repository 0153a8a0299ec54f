//===- EntryPoints.cpp - The exported functions ---------------------------===//
//
// Generates the exported ol* functions from Calls.def. Each one checks the
// state of the process, validates its arguments, calls its implementation, and
// prints the call if OFFLOAD_TRACE is set.
//
//===----------------------------------------------------------------------===//

#include "api/liboffload/CallProfile.h"
#include "api/liboffload/Calls.h"
#include "api/liboffload/Session.h"
#include "common/support/Settings.h"
#include "common/support/Trace.h"

#include "llvm/Support/ScopedPrinter.h"

#include <OffloadPrint.hpp>

using namespace backhaul;
using namespace backhaul::liboffload;

// These results are constants because toResult() takes a lock, and a forked
// child may find any lock held.
static constexpr ol_error_struct_t Forked = {
    OL_ERRC_BACKEND_FAILURE, "liboffload cannot be used " BACKHAUL_AFTER_FORK};
static constexpr ol_error_struct_t Exiting = {
    OL_ERRC_BACKEND_FAILURE, "another thread is ending the process"};
static constexpr ol_error_struct_t InHostFunction = {
    OL_ERRC_UNSUPPORTED,
    "liboffload cannot be used in a function that a kernel has called, since "
    "the kernel is waiting"};

/// Runs \p Body if the state of the process allows it, and makes exit wait for
/// it.
static ol_result_t admit(process::ActivityKindTy Kind,
                         function_ref<Error()> Body) {
  process::ActivityTy Activity(Kind);
  switch (Activity.findObstacle()) {
  case process::ObstacleTy::Forked:
    return &Forked;
  case process::ObstacleTy::Exiting:
    return &Exiting;
  default:
    // Unlike findObstacle(), also refuse the exit handlers of a host function
    // that has called exit(): olShutDown would wait for that function's kernel.
    if (process::WaitingCall)
      return &InHostFunction;
  }
  Error Err = Body();
  return Err ? toResult(std::move(Err)) : OL_SUCCESS;
}

template <typename ParamsTy>
[[gnu::cold]] static std::string printArguments(ol_result_t Result,
                                                auto... Arguments) {
  ParamsTy Params = {&Arguments...};
  // After a failed query, LLVM's printer would read a missing or incomplete
  // value through pPropValue. Print only the pointer instead.
  if constexpr (requires { Params.pPropValue; })
    if (void *Value = Result ? std::exchange(*Params.pPropValue, {}) : nullptr)
      return StringRef(llvm::to_string(&Params))
                 .drop_back(strlen("nullptr"))
                 .str() +
             llvm::to_string(Value);
  return llvm::to_string(&Params);
}

[[gnu::cold]] static void printCall(StringRef Name, StringRef Arguments,
                                    const ol_code_location_t *Location,
                                    ol_result_t Result) {
  trace::printLine(formatText("---> {0}({1})-> {2}", Name, Arguments,
                              llvm::to_string(Result)));
  if (Result)
    trace::printLine(formatText("     *Error Details* {0}", Result->Details));
  if (Location)
    trace::printLine(formatText("     *Code Location* {0}:{1}:{2} in {3}",
                                StringRef(Location->SourceFile),
                                Location->LineNumber, Location->ColumnNumber,
                                StringRef(Location->FunctionName)));
}

static ol_result_t runBare(const CallerTy &Caller, Error (*Function)()) {
  ol_result_t Result = admit(process::ActivityKindTy::General, [&] {
    return profile::isOn() ? profileCall(Caller, Function) : Function();
  });
  if (settings().OffloadTrace)
    printCall(Caller.Name, "", Caller.Location, Result);
  return Result;
}

template <typename ParamsTy>
static ol_result_t run(const CallerTy &Caller,
                       function_ref<Error(SessionTy &)> Body,
                       auto... Arguments) {
  ol_result_t Result = admit(process::ActivityKindTy::Liboffload, [&] {
    SessionTy *Session = CurrentSession;
    if (!Session)
      return refuseWithoutSession();
    return profile::isOn() ? profileCall(Caller, [&] { return Body(*Session); })
                           : Body(*Session);
  });
  if (settings().OffloadTrace)
    printCall(Caller.Name, printArguments<ParamsTy>(Result, Arguments...),
              Caller.Location, Result);
  return Result;
}

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming)

#define CALLER(Name, Location)                                                 \
  {"ol" #Name, Location, __builtin_return_address(0)}

#define OFFLOAD_BARE_CALL(Name, Function)                                      \
  BACKHAUL_EXPORT ol_result_t ol##Name##WithCodeLoc(                           \
      ol_code_location_t *CodeLocation) {                                      \
    return runBare(CALLER(Name, CodeLocation), Function);                      \
  }                                                                            \
  BACKHAUL_EXPORT ol_result_t ol##Name() {                                     \
    return runBare(CALLER(Name, nullptr), Function);                           \
  }

OFFLOAD_BARE_CALL(Init, joinSession)
OFFLOAD_BARE_CALL(ShutDown, leaveSession)

#define REFUSE(Code, Condition)                                                \
  if (Condition)                                                               \
    return fail(OL_ERRC_##Code, "validation failure: " #Condition);
#define HANDLE(Name) REFUSE(INVALID_NULL_HANDLE, NULL == Name)
#define POINTER(Name) REFUSE(INVALID_NULL_POINTER, NULL == Name)

#define OFFLOAD_CALL(Name, name, Function, Parameters, Arguments, Checks)      \
  static ol_result_t call##Name(BACKHAUL_UNPARENTHESIZE Parameters,            \
                                const CallerTy &Caller) {                      \
    auto Body = [&](SessionTy &Session) -> Error {                             \
      if (settings().OffloadValidation) {                                      \
        Checks                                                                 \
      }                                                                        \
      return Function(Session, BACKHAUL_UNPARENTHESIZE Arguments);             \
    };                                                                         \
    return run<ol_##name##_params_t>(Caller, Body,                             \
                                     BACKHAUL_UNPARENTHESIZE Arguments);       \
  }                                                                            \
  BACKHAUL_EXPORT ol_result_t ol##Name##WithCodeLoc(                           \
      BACKHAUL_UNPARENTHESIZE Parameters, ol_code_location_t *CodeLocation) {  \
    return call##Name(BACKHAUL_UNPARENTHESIZE Arguments,                       \
                      CALLER(Name, CodeLocation));                             \
  }                                                                            \
  BACKHAUL_EXPORT ol_result_t ol##Name Parameters {                            \
    return call##Name(BACKHAUL_UNPARENTHESIZE Arguments,                       \
                      CALLER(Name, nullptr));                                  \
  }
#include "api/liboffload/Calls.def"

// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)
