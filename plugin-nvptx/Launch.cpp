//===- Launch.cpp - One kernel launch, as a value -------------------------===//

#include "plugin-nvptx/Launch.h"

namespace backhaul::nvptx {

Error LaunchTy::asNode(
    function_ref<Error(const CUDA_KERNEL_NODE_PARAMS &)> Use) const {
  size_t Size = Parameters.size_in_bytes();
  void *Extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER,
                   const_cast<char *>(Parameters.data()),
                   CU_LAUNCH_PARAM_BUFFER_SIZE, &Size, CU_LAUNCH_PARAM_END};
  CUDA_KERNEL_NODE_PARAMS Node = {};
  Node.func = Function;
  std::tie(Node.gridDimX, Node.gridDimY, Node.gridDimZ) =
      std::tuple_cat(Geometry.Blocks);
  std::tie(Node.blockDimX, Node.blockDimY, Node.blockDimZ) =
      std::tuple_cat(Geometry.Threads);
  Node.sharedMemBytes = Geometry.DynamicSharedMemory;
  Node.extra = Size ? Extra : nullptr;
  return Use(Node);
}

Error LaunchTy::start(ContextTy &Context, CUstream Stream,
                      MutableArrayRef<CUlaunchAttribute> Attributes) const {
  return asNode([&](const CUDA_KERNEL_NODE_PARAMS &Node) {
    CUlaunchConfig Config = {
        Node.gridDimX,       Node.gridDimY,
        Node.gridDimZ,       Node.blockDimX,
        Node.blockDimY,      Node.blockDimZ,
        Node.sharedMemBytes, Stream,
        Attributes.data(),   static_cast<unsigned>(Attributes.size())};
    return Context.check(
        CUDA_CALL(cuLaunchKernelEx, &Config, Function, nullptr, Node.extra));
  });
}

} // namespace backhaul::nvptx
