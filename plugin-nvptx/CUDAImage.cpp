//===- CUDAImage.cpp - A CUDA module and its kernels ----------------------===//

#include "plugin-nvptx/CUDAImage.h"

#include "common/support/Settings.h"
#include "common/support/Trace.h"
#include "plugin-nvptx/CUDADevice.h"

namespace backhaul::nvptx {

CUDAKernelTy::CUDAKernelTy(CUDADeviceTy &Device, CUmodule Module,
                           CUfunction Function, uint32_t MaxThreads,
                           bool MayPrint, bool HasClusters,
                           const KernelFactsTy &Facts)
    : GenericKernelTy(MaxThreads), Device(Device), Context(Device.getContext()),
      Module(Module), Function(Function), MayPrint(MayPrint),
      HasClusters(HasClusters), Facts(Facts) {}

Expected<TimerLoanTy> CUDAKernelTy::acquireTimer() {
  return Device.acquireTimer();
}

Error CUDAKernelTy::allowSharedMemory(size_t Size) {
  if (Size <= AllowedSharedMemory)
    return Error::success();
  std::lock_guard Guard(SharedMemoryLock);
  if (Size <= AllowedSharedMemory)
    return Error::success();
  if (Error Err = Context.check(
          CUDA_CALL(cuFuncSetAttribute, Function,
                    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                    std::min<size_t>(Size, INT_MAX))))
    return makeError("the kernel cannot have {0} bytes of dynamic shared "
                     "memory ({1}); ask for less",
                     Size, llvm::toString(std::move(Err)));
  AllowedSharedMemory = Size;
  return Error::success();
}

Error CUDAKernelTy::prepare(const LaunchGeometryTy &Geometry,
                            StringRef Parameters, LaunchTy &Launch) {
  Launch.Module = Module;
  Launch.Function = Function;
  Launch.Geometry = Geometry;
  Launch.Parameters = Parameters;
  return allowSharedMemory(Geometry.DynamicSharedMemory);
}

Expected<size_t> CUDAKernelTy::queryParameterSize() {
  if (!Driver.cuFuncGetParamInfo)
    return UnknownSize;
  return Context.enter([this]() -> Expected<size_t> {
    size_t End = 0;
    for (size_t Index = 0;; ++Index) {
      size_t Offset = 0;
      size_t Size = 0;
      CUresult Result =
          Driver.cuFuncGetParamInfo(Function, Index, &Offset, &Size);
      if (Result == CUDA_ERROR_INVALID_VALUE)
        return End;
      if (Error Err = Context.check(Result, "cuFuncGetParamInfo"))
        return Err;
      End = Offset + Size;
    }
  });
}

Expected<uint32_t> CUDAKernelTy::queryBestBlockSize(size_t SharedMemory) {
  return Context.enter([&]() -> Expected<uint32_t> {
    if (Error Err = allowSharedMemory(SharedMemory))
      return Err;
    int NumBlocks = 0;
    int NumThreads = 0;
    if (Error Err = Context.check(CUDA_CALL(cuOccupancyMaxPotentialBlockSize,
                                            &NumBlocks, &NumThreads, Function,
                                            nullptr, SharedMemory, 0)))
      return Err;
    return NumThreads;
  });
}

Expected<uint32_t> CUDAKernelTy::queryResidentBlocks(uint32_t Threads,
                                                     size_t SharedMemory) {
  return Context.enter([&]() -> Expected<uint32_t> {
    if (Error Err = allowSharedMemory(SharedMemory))
      return Err;
    int NumBlocks = 0;
    if (Error Err = Context.check(
            CUDA_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, &NumBlocks,
                      Function, static_cast<int>(Threads), SharedMemory)))
      return Err;
    return NumBlocks;
  });
}

Expected<std::unique_ptr<DeviceImageTy>>
CUDAImageTy::load(CUDADeviceTy &Device, const ImageTy &Image,
                  ImageSymbolsTy Symbols) {
  ModuleCacheTy::ModuleTy Module;
  if (Error Err = Device.getModules().load(Image, Symbols).moveInto(Module))
    return Device.hasFaulted()
               ? std::move(Err)
               : makeError(
                     "the driver refuses the {0} image ({1}); rebuild the "
                     "program with a CUDA Toolkit no newer than the driver",
                     Image.getArchitecture(), llvm::toString(std::move(Err)));

  std::unique_ptr<CUDAImageTy> Loaded(
      new CUDAImageTy(Device, std::move(Module), std::move(Symbols)));
  if (settings().Summary)
    Loaded->Catalog = listKernels(Image, Loaded->Symbols);
  if (Error Err = Loaded->prepareList(Loaded->Constructors, "init"))
    return Err;
  if (Error Err = Loaded->prepareList(Loaded->Destructors, "fini"))
    return Err;
  return Loaded;
}

// Errors are ignored: the module is then unloaded with the context.
CUDAImageTy::~CUDAImageTy() {
  llvm::consumeError(Device.getContext().enter([&]() -> Error {
    for (size_t Length : {1, 2})
      if (Error Err = Device.getGraphs(Length).forget(Module.getHandle()))
        return Err;
    Device.getModules().unload(std::move(Module));
    return Error::success();
  }));
}

Expected<DeviceGlobalTy> CUDAImageTy::getGlobal(StringRef Name) {
  ContextTy &Context = Device.getContext();
  CUdeviceptr Address = 0;
  size_t Size = 0;
  if (Error Err = Context.enter([&] {
        return Context.check(CUDA_CALL(cuModuleGetGlobal, &Address, &Size,
                                       Module.getHandle(), Name.str().c_str()));
      }))
    return makeError("cannot find the device variable '{0}': {1}", Name,
                     llvm::toString(std::move(Err)));
  return DeviceGlobalTy{toPointer(Address), Size};
}

// cuModuleGetFunction also loads the kernel's code. Otherwise the first launch
// would load it, and wait for the kernels that are running.
Expected<std::unique_ptr<GenericKernelTy>>
CUDAImageTy::getKernel(StringRef Name) {
  ContextTy &Context = Device.getContext();
  CUfunction Function = nullptr;
  int MaxThreads = 0;
  int ClusterWidth = 0;
  int NeedsClusters = 0;
  if (Error Err = Context.enter([&]() -> Error {
        if (Error Err = Context.check(CUDA_CALL(cuModuleGetFunction, &Function,
                                                Module.getHandle(),
                                                Name.str().c_str())))
          return Err;
        for (auto [Value, Attribute] :
             {std::pair(&MaxThreads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
              {&ClusterWidth, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH},
              {&NeedsClusters, CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET}})
          if (Error Err = Context.check(
                  CUDA_CALL(cuFuncGetAttribute, Value, Attribute, Function)))
            return Err;
        return Error::success();
      }))
    return makeError("cannot load the kernel '{0}': {1}", Name,
                     llvm::toString(std::move(Err)));
  // A fatbin's symbols cannot be listed, so assume that it prints.
  bool MayPrint = Symbols.empty() || Symbols.contains("vprintf");
  return std::make_unique<CUDAKernelTy>(
      Device, Module.getHandle(), Function, MaxThreads, MayPrint,
      ClusterWidth || NeedsClusters, Catalog.lookup(Name));
}

// Without symbols, there is no way to list a fatbin's constructors.
Error CUDAImageTy::launchConstructors(GenericStreamTy &Stream) {
  for (StringRef Kernel : {"nvptx$device$init", "nvptx$device$fini"})
    if (Symbols.empty() && !llvm::errorToBool(getKernel(Kernel).takeError()))
      return makeError(
          "the fatbin has global constructors or destructors, which "
          "cannot be run from a fatbin; load its cubin or PTX instead");
  return launchList(Constructors, Stream);
}

Error CUDAImageTy::prepareList(FunctionListTy &List, StringRef Kind) {
  // The globals are named <prefix><function>_<file's hash>_<priority>. Within a
  // priority, their addresses follow the order of linking.
  std::string Prefix = formatText("__{0}_array_object_", Kind);
  SmallVector<std::tuple<unsigned, uint64_t, StringRef>> Order;
  for (const auto &[Name, Symbol] : Symbols) {
    unsigned Priority = 0;
    if (Name.starts_with(Prefix) &&
        !Name.rsplit('_').second.getAsInteger(10, Priority))
      Order.emplace_back(Priority, Symbol.Address, Name);
  }
  if (Order.empty())
    return Error::success();
  llvm::sort(Order);
  std::string Kernel = formatText("nvptx$device${0}", Kind);
  if (Error Err = getKernel(Kernel).moveInto(List.Kernel)) {
    if (Symbols.contains(Kernel) || Device.hasFaulted())
      return Err;
    // Clang 19 sometimes omits this kernel. A program can do without device
    // destructors, as it has to with LLVM's runtime.
    std::string Problem =
        formatText("the compiler has left out a kernel ({0}); rebuild the "
                   "program with backhaul-c++",
                   llvm::toString(std::move(Err)));
    if (&List == &Constructors)
      return makeError("{0}", Problem);
    trace::printWarning("device destructors will not run, as " + Problem);
    return Error::success();
  }

  auto Locate = [this](StringRef Name, void *&Address) {
    Expected<DeviceGlobalTy> Global = getGlobal(Name);
    Address = Global ? Global->Address : nullptr;
    return Global.takeError();
  };
  for (auto [Priority, Address, Name] : Order)
    if (Error Err = Locate(Name, List.Pointers.emplace_back()))
      return Err;

  if (Error Err = Locate(formatText("__{0}_array_start", Kind), List.Bounds[0]))
    return Err;
  if (Error Err = Locate(formatText("__{0}_array_end", Kind), List.Bounds[1]))
    return Err;
  return Device.allocate(List.Pointers.size_in_bytes()).moveInto(List.Array);
}

Error CUDAImageTy::launchList(FunctionListTy &List, GenericStreamTy &Stream) {
  if (!List.Kernel)
    return Error::success();
  void *End = List.Array.get();
  // Clang's destructor kernel walks down from the end of the array, and does
  // nothing unless the last entry lies above the start. So for a single entry,
  // lower the start by one byte.
  bool IsLoneDestructor = &List == &Destructors && List.Pointers.size() == 1;
  uintptr_t Start = toAddress(End) - IsLoneDestructor;
  if (Error Err = Stream.upload(List.Bounds[0], &Start, sizeof(Start)))
    return Err;
  for (void *Pointer : List.Pointers) {
    if (Error Err = Stream.copy(End, Pointer, sizeof(void *)))
      return Err;
    End = advance(End, sizeof(void *));
  }
  if (Error Err = Stream.upload(List.Bounds[1], &End, sizeof(End)))
    return Err;
  return Stream.launch(*List.Kernel, {}, {});
}

} // namespace backhaul::nvptx
