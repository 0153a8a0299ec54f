//===- Launch.cpp - Launching kernels -------------------------------------===//

#include "test/cuda-double/Module.h"
#include "test/cuda-double/Streams.h"

using namespace backhaul;
using namespace backhaul::cuda_double;

static constexpr unsigned MaxThreadsPerBlock = 1024;
static constexpr unsigned MaxParameterSize = 4 * KiB;
static constexpr int MaxSharedMemory = 227 * KiB;

using FunctionRefTy = std::shared_ptr<FunctionTy>;

static CUresult
serveFunction(StringRef Name, CUfunction Handle,
              function_ref<CUresult(CallTy &, const FunctionRefTy &)> Body) {
  return serve(Name, [&](CallTy &Call) {
    FunctionRefTy *Function = Call.Context->Functions.find(Handle);
    return Function ? Body(Call, *Function) : CUDA_ERROR_INVALID_HANDLE;
  });
}

CUresult cuFuncGetAttribute(int *Result, CUfunction_attribute Attribute,
                            CUfunction Handle) {
  return serveFunction(
      __func__, Handle, [&](CallTy &, const FunctionRefTy &Function) {
        if (Attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
          *Result = MaxThreadsPerBlock;
        else if (Attribute == CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH)
          *Result = static_cast<int>(Function->ClusterWidth);
        else if (Attribute == CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET)
          *Result = 0;
        else
          return CUDA_ERROR_NOT_SUPPORTED;
        return CUDA_SUCCESS;
      });
}

CUresult cuFuncSetAttribute(CUfunction Handle, CUfunction_attribute Attribute,
                            int Value) {
  return serveFunction(
      __func__, Handle, [&](CallTy &, const FunctionRefTy &Function) {
        if (Attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
          return CUDA_ERROR_NOT_SUPPORTED;
        if (Value < 0 || Value > MaxSharedMemory)
          return CUDA_ERROR_INVALID_VALUE;
        Function->MaxSharedMemory = Value;
        return CUDA_SUCCESS;
      });
}

// The double reports all of a kernel's parameters as a single one.
extern "C" CUresult cuFuncGetParamInfo(CUfunction Handle, size_t Index,
                                       size_t *Offset, size_t *Size) {
  return serveFunction(__func__, Handle,
                       [&](CallTy &, const FunctionRefTy &Function) {
                         if (!Function->ParameterSize)
                           return CUDA_ERROR_NOT_SUPPORTED;
                         *Offset = 0;
                         *Size = *Function->ParameterSize;
                         return validIf(Index == 0 && *Size);
                       });
}

CUresult cuOccupancyMaxPotentialBlockSize(int *NumBlocks, int *NumThreads,
                                          CUfunction Handle, CUoccupancyB2DSize,
                                          size_t SharedMemory, int) {
  return serveFunction(__func__, Handle,
                       [&](CallTy &, const FunctionRefTy &Function) {
                         bool Fits = SharedMemory <= Function->MaxSharedMemory;
                         *NumBlocks = Fits;
                         *NumThreads = Fits ? MaxThreadsPerBlock : 0;
                         return CUDA_SUCCESS;
                       });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *NumBlocks,
                                                     CUfunction Handle, int,
                                                     size_t SharedMemory) {
  return serveFunction(__func__, Handle,
                       [&](CallTy &, const FunctionRefTy &Function) {
                         *NumBlocks = SharedMemory <= Function->MaxSharedMemory;
                         return CUDA_SUCCESS;
                       });
}

bool cuda_double::readParameters(void **Extra, std::string &Parameters) {
  const char *Buffer = nullptr;
  size_t Size = 0;
  for (; Extra && *Extra != CU_LAUNCH_PARAM_END; Extra += 2) {
    if (*Extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
      Buffer = static_cast<const char *>(Extra[1]);
    else if (*Extra == CU_LAUNCH_PARAM_BUFFER_SIZE)
      Size = *static_cast<size_t *>(Extra[1]);
    else
      return false;
  }
  if (Size > MaxParameterSize || (Size && !Buffer))
    return false;
  Parameters.assign(Buffer, Buffer + Size);
  return true;
}

static bool isSupported(const CUlaunchAttribute &Attribute) {
  return Attribute.id ==
             CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
         options().Capability >= 90;
}

static bool isWithinLimits(const CUlaunchConfig &Config, const LaunchTy &Launch,
                           const FunctionTy &Function) {
  return Launch.NumBlocks && Config.gridDimX <= INT32_MAX &&
         Config.gridDimY <= UINT16_MAX && Config.gridDimZ <= UINT16_MAX &&
         Launch.NumThreads && Launch.NumThreads <= MaxThreadsPerBlock &&
         Config.sharedMemBytes <= Function.MaxSharedMemory;
}

CUresult cuda_double::launch(CallTy &Call, NodeTy Node) {
  const CUlaunchConfig &Config = Node.Config;
  FunctionRefTy *Found = Call.Context->Functions.find(Node.Function);
  if (!Found)
    return CUDA_ERROR_INVALID_HANDLE;
  FunctionRefTy Function = *Found;
  LaunchTy Launch = {
      *Call.Context,
      uint64_t{Config.gridDimX} * Config.gridDimY * Config.gridDimZ,
      uint64_t{Config.blockDimX} * Config.blockDimY * Config.blockDimZ,
      std::move(Node.Parameters)};
  if (!isWithinLimits(Config, Launch, *Function))
    return CUDA_ERROR_INVALID_VALUE;
  if (Function->ParameterSize.value_or(Launch.Parameters.size()) !=
      Launch.Parameters.size())
    return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  if (!llvm::all_of(ArrayRef(Config.attrs, Config.numAttrs), isSupported))
    return CUDA_ERROR_NOT_SUPPORTED;

  tally(Function->Name);
  if (options().Logs)
    printLine(formatText("launching {0} as {1} blocks of {2} threads",
                         Function->Name, Launch.NumBlocks, Launch.NumThreads));
  return submitKernel(
      Call, Config.hStream,
      [Function, Launch = std::move(Launch)]() mutable {
        return Function->Run(Launch);
      },
      Function->Name == SegmentKernelName);
}

// An x86-64 image does not say how large each parameter is, so they have to
// come in one buffer.
CUresult cuLaunchKernelEx(const CUlaunchConfig *Config, CUfunction Handle,
                          void **Parameters, void **Extra) {
  return serve(__func__, [&](CallTy &Call) {
    NodeTy Node = {*Config, Handle, {}};
    if (Parameters)
      return CUDA_ERROR_NOT_SUPPORTED;
    return readParameters(Extra, Node.Parameters)
               ? launch(Call, std::move(Node))
               : CUDA_ERROR_INVALID_VALUE;
  });
}
