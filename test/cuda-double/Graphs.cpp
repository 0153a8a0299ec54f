//===- Graphs.cpp - Chains of kernels -------------------------------------===//

#include "test/cuda-double/Call.h"
#include "test/cuda-double/Module.h"

using namespace backhaul;
using namespace backhaul::cuda_double;

/// A node's handle is one more than its place in the chain.
static CUgraphNode getNode(size_t Index) {
  return toPointer<CUgraphNode_st>(Index + 1);
}

static CUresult readNode(CallTy &Call, const CUDA_KERNEL_NODE_PARAMS &Kernel,
                         NodeTy &Node) {
  Node = {{Kernel.gridDimX, Kernel.gridDimY, Kernel.gridDimZ, Kernel.blockDimX,
           Kernel.blockDimY, Kernel.blockDimZ, Kernel.sharedMemBytes, nullptr,
           nullptr, 0},
          Kernel.func,
          {}};
  if (!Call.Context->Functions.find(Kernel.func))
    return CUDA_ERROR_INVALID_HANDLE;
  return validIf(!Kernel.kernelParams &&
                 readParameters(Kernel.extra, Node.Parameters));
}

CUresult cuGraphCreate(CUgraph *Graph, unsigned Flags) {
  return serve(__func__, [&](CallTy &Call) {
    *Graph = Call.Context->Graphs.add({});
    return validIf(Flags == 0);
  });
}

CUresult cuGraphAddKernelNode(CUgraphNode *Handle, CUgraph Graph,
                              const CUgraphNode *Dependences,
                              size_t NumDependences,
                              const CUDA_KERNEL_NODE_PARAMS *Kernel) {
  return serve(__func__, [&](CallTy &Call) {
    ChainTy *Chain = Call.Context->Graphs.find(Graph);
    if (!Chain)
      return CUDA_ERROR_INVALID_HANDLE;
    if (NumDependences != !Chain->empty() ||
        (NumDependences && *Dependences != getNode(Chain->size() - 1)))
      return CUDA_ERROR_NOT_SUPPORTED;
    *Handle = getNode(Chain->size());
    return readNode(Call, *Kernel, Chain->emplace_back());
  });
}

// The real one waits for running kernels every dozen graphs or so.
CUresult cuGraphInstantiate(CUgraphExec *Executable, CUgraph Graph,
                            unsigned long long Flags) {
  return serve(__func__, [&](CallTy &Call) {
    if (CUresult Result = Call.drain())
      return Result;
    ChainTy *Chain = Call.Context->Graphs.find(Graph);
    if (!Chain)
      return CUDA_ERROR_INVALID_HANDLE;
    *Executable = Call.Context->Executables.add(*Chain);
    return validIf(Flags == 0);
  });
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec Executable,
                                        CUgraphNode Handle,
                                        const CUDA_KERNEL_NODE_PARAMS *Kernel) {
  return serve(__func__, [&](CallTy &Call) {
    ChainTy *Chain = Call.Context->Executables.find(Executable);
    size_t Index = toAddress(Handle) - 1;
    // The kernel that is replaced must still be loaded, too.
    if (!Chain || Index >= Chain->size() ||
        !Call.Context->Functions.find((*Chain)[Index].Function))
      return CUDA_ERROR_INVALID_HANDLE;
    return readNode(Call, *Kernel, (*Chain)[Index]);
  });
}

CUresult cuGraphLaunch(CUgraphExec Executable, CUstream Stream) {
  return serve(__func__, [&](CallTy &Call) {
    ChainTy *Chain = Call.Context->Executables.find(Executable);
    if (!Chain)
      return CUDA_ERROR_INVALID_HANDLE;
    for (NodeTy Node : ChainTy(*Chain)) {
      Node.Config.hStream = Stream;
      if (CUresult Result = launch(Call, std::move(Node)))
        return Result;
    }
    return CUDA_SUCCESS;
  });
}
