//===- Graphs.cpp - Chains of kernels -------------------------------------===//

#include "test/cuda-double/Module.h"
#include "test/cuda-double/Streams.h"

using namespace backhaul;
using namespace backhaul::cuda_double;

/// A node's handle is one more than its place in the chain.
static CUgraphNode getNode(size_t Index) {
  return toPointer<CUgraphNode_st>(Index + 1);
}

/// Updates \p Node from \p Kernel as NVIDIA's driver does. A node reads the
/// stack limit only when its kernel changes, and keeps the cluster size of an
/// earlier kernel if the new one has none.
static CUresult readNode(CallTy &Call, const CUDA_KERNEL_NODE_PARAMS &Kernel,
                         NodeTy &Node) {
  std::shared_ptr<FunctionTy> *Function =
      Call.Context->Functions.find(Kernel.func);
  if (!Function)
    return CUDA_ERROR_INVALID_HANDLE;
  if (std::exchange(Node.Function, Kernel.func) != Kernel.func)
    Node.StackLimit = Call.Context->StackLimit;
  if ((*Function)->ClusterWidth)
    Node.ClusterWidth = (*Function)->ClusterWidth;
  Node.Config = {Kernel.gridDimX,
                 Kernel.gridDimY,
                 Kernel.gridDimZ,
                 Kernel.blockDimX,
                 Kernel.blockDimY,
                 Kernel.blockDimZ,
                 Kernel.sharedMemBytes,
                 nullptr,
                 nullptr,
                 0};
  return validIf(!Kernel.kernelParams &&
                 readParameters(Kernel.extra, Node.Parameters));
}

/// Whether NVIDIA's driver would run \p Node with outdated settings. The double
/// fails such a launch, so that tests notice. An old, smaller stack limit is
/// allowed for Backhaul's own kernels, which need no more than the default. It
/// is also allowed if another thread has raised the limit only after this one
/// read it, since a plain launch could just as well have come first.
static bool isStale(ContextTy &Context, const NodeTy &Node) {
  bool WasJustRead =
      Node.StackLimit == std::exchange(ContextTy::StackLimitSeen, 0);
  std::shared_ptr<FunctionTy> *Function = Context.Functions.find(Node.Function);
  return Function && (Node.ClusterWidth != (*Function)->ClusterWidth ||
                      Node.StackLimit > Context.StackLimit ||
                      (Node.StackLimit < Context.StackLimit && !WasJustRead &&
                       !StringRef((*Function)->Name).starts_with("backhaul_")));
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

CUresult cuGraphAddEventRecordNode(CUgraphNode *Handle, CUgraph Graph,
                                   const CUgraphNode *Dependences,
                                   size_t NumDependences, CUevent Event) {
  return serve(__func__, [&](CallTy &Call) {
    ChainTy *Chain = Call.Context->Graphs.find(Graph);
    if (!Chain || !Call.Context->Events.find(Event))
      return CUDA_ERROR_INVALID_HANDLE;
    if (NumDependences != 1 || toAddress(*Dependences) - 1 >= Chain->size())
      return CUDA_ERROR_NOT_SUPPORTED;
    (*Chain)[toAddress(*Dependences) - 1].End = Event;
    *Handle = nullptr;
    return CUDA_SUCCESS;
  });
}

// NVIDIA's driver waits for running kernels every dozen instantiations or so.
// The double always waits.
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
      if (isStale(*Call.Context, Node))
        return CUDA_ERROR_LAUNCH_FAILED;
      Node.Config.hStream = Stream;
      if (CUresult Result = launch(Call, Node))
        return Result;
      if (CUresult Result =
              Node.End ? record(Call, Node.End, Stream) : CUDA_SUCCESS)
        return Result;
    }
    return CUDA_SUCCESS;
  });
}
