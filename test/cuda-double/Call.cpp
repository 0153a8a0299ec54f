//===- Call.cpp - What every driver call goes through ---------------------===//

#include "test/cuda-double/Call.h"

#include "test/cuda-double/Capture.h"

#include <csignal>

namespace backhaul::cuda_double {

/// A signal handler cannot notify a condition variable, so waiting threads poll
/// for kernel faults at this interval.
static constexpr std::chrono::milliseconds FaultCheckPeriod(10);

static CUresult toKernelFault(int Signal) {
  switch (Signal) {
  case SIGABRT:
    return CUDA_ERROR_ASSERT;
  case SIGILL:
  case SIGFPE:
    return CUDA_ERROR_ILLEGAL_INSTRUCTION;
  default:
    return CUDA_ERROR_ILLEGAL_ADDRESS;
  }
}

CUresult ContextTy::getError() {
  if (int Number = Signal.load(std::memory_order_relaxed))
    ruin(toKernelFault(Number));
  return StickyError;
}

void ContextTy::ruin(CUresult Reason) {
  if (!StickyError)
    StickyError = Reason;
}

bool ContextTy::isIdle() const {
  return llvm::all_of(AllStreams, [](const StreamTy &Stream) {
    return MarkTy::endOf(Stream).isReached();
  });
}

CUresult CallTy::await(function_ref<bool()> IsDone) {
  while (!Context->getError() && !IsDone())
    driver().Progress.wait_for(Guard, FaultCheckPeriod);
  return Context->getError();
}

CUresult CallTy::drain() {
  if (Context->isIdle())
    return Context->getError();
  tally("stalls");
  ++Context->NumDraining;
  CUresult Result = await([this] { return Context->isIdle(); });
  --Context->NumDraining;
  driver().Progress.notify_all();
  return Result;
}

void CallTy::unlocked(function_ref<void()> Action) {
  Guard.unlock();
  Action();
  Guard.lock();
}

/// Whether \p Name is called while polling, so that the number of its calls
/// depends on timing.
static bool isPartOfPolling(StringRef Name) {
  return Name.ends_with("Query") || Name.ends_with("Current") ||
         Name == "cuCtxGetId";
}

static bool isChosenToFail(StringRef Name) {
  static uint64_t NumCounted = 0;
  const OptionsTy &Options = options();
  bool Counts = Options.FailFunction.empty() ? !isPartOfPolling(Name)
                                             : Name == Options.FailFunction;
  return Options.FailAt && Counts && ++NumCounted >= Options.FailAt &&
         NumCounted - Options.FailAt < Options.FailCount;
}

static CUresult injectFailure(StringRef Name, ContextTy *Context) {
  auto Result = static_cast<CUresult>(options().FailError);
  printLine(formatText("failing {0}", Name));
  if (Context && Result == CUDA_ERROR_ILLEGAL_ADDRESS)
    Context->ruin(Result);
  return Result;
}

static CUresult checkState(NeedsTy Needs, CallTy &Call) {
  if (driver().Phase == PhaseTy::ShutDown)
    return CUDA_ERROR_DEINITIALIZED;
  if (Needs != NeedsTy::Nothing && driver().Phase != PhaseTy::Initialized)
    return CUDA_ERROR_NOT_INITIALIZED;
  if (Needs != NeedsTy::Context)
    return CUDA_SUCCESS;
  if (!CurrentContext)
    return CUDA_ERROR_INVALID_CONTEXT;
  Call.Context = CurrentContext->Context;
  return Call.Context ? Call.Context->getError()
                      : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

static void log(StringRef Name, const ContextTy *Context, CUresult Result) {
  const char *Outcome = nullptr;
  cuGetErrorName(Result, &Outcome);
  printLine(formatText(
      "{0}{1}: {2}", Name,
      Context ? formatText(" on device {0}", Context->Device) : "", Outcome));
}

CUresult serve(StringRef Name, NeedsTy Needs,
               function_ref<CUresult(CallTy &)> Body) {
  if (driver().Phase == PhaseTy::Forked)
    return CUDA_ERROR_NOT_INITIALIZED;
  Name.consume_back("_v2");
  CallTy Call;
  tally(Name);
  CUresult Result = checkState(Needs, Call);
  if (!Result && isChosenToFail(Name))
    return injectFailure(Name, Call.Context);
  if (!Result)
    Result = checkCapture(Name);
  if (!Result)
    Result = Body(Call);
  if (Result && Result != CUDA_ERROR_NOT_READY)
    tally("errors");
  if (options().Logs && Result != CUDA_ERROR_NOT_READY)
    log(Name, Call.Context, Result);
  return Result;
}

CUresult serve(StringRef Name, CUdevice Ordinal,
               function_ref<CUresult(CallTy &, CUctx_st &)> Body) {
  return serve(Name, NeedsTy::Init, [&](CallTy &Call) {
    if (Ordinal < 0 || Ordinal >= std::ssize(driver().Devices))
      return CUDA_ERROR_INVALID_DEVICE;
    return Body(Call, driver().Devices[Ordinal]);
  });
}

} // namespace backhaul::cuda_double
