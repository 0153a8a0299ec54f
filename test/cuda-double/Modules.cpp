//===- Modules.cpp - Loading code, and finding its symbols ----------------===//

#include "plugin-host/HostImage.h"
#include "test/cuda-double/Call.h"
#include "test/cuda-double/Disguise.h"
#include "test/cuda-double/Memory.h"
#include "test/cuda-double/Module.h"

#include <cstring>

using namespace backhaul;
using namespace backhaul::cuda_double;
using llvm::ELF::Elf64_Ehdr;

static constexpr uint32_t FatbinMagic = 0xba55ed50;

static CUresult checkCubin(StringRef Bytes) {
  std::optional<ImageTy> Cubin =
      llvm::expectedToOptional(ImageTy::identify(Bytes));
  if (!Cubin)
    return CUDA_ERROR_INVALID_IMAGE;
  unsigned Needed = Cubin->getComputeCapability();
  return Needed / 10 == options().Capability / 10 &&
                 Needed <= options().Capability
             ? CUDA_SUCCESS
             : CUDA_ERROR_NO_BINARY_FOR_GPU;
}

/// Loads a private copy of the image as the CPU device would. Returns the size
/// of the address range from the image's base to the end of its last symbol.
static Expected<size_t> loadHostCode(ModuleTy &Module, ContextTy &Context,
                                     std::vector<char> Bytes) {
  undoDisguise(*reinterpret_cast<Elf64_Ehdr *>(Bytes.data()));
  Expected<ImageTy> Image = ImageTy::identify({Bytes.data(), Bytes.size()});
  if (!Image)
    return Image.takeError();
  Expected<ImageSymbolsTy> Symbols = Image->readSymbols();
  if (!Symbols)
    return Symbols.takeError();
  if (Error Err = host::HostImageTy::load(*Image, *Symbols, Context.Signal)
                      .moveInto(Module.Image))
    return Err;
  if (Error Err = Module.Image->setDeviceNumber(Context.Device))
    return Err;

  size_t Extent = 0;
  for (const auto &[Name, Symbol] : *Symbols) {
    if (!Symbol.IsDefined)
      continue;
    Extent = std::max(Extent, Symbol.Address + Symbol.Size);
    Module.Base =
        toAddress(llvm::cantFail(Module.Image->getGlobal(Name)).Address) -
        Symbol.Address;
  }
  return Extent;
}

static size_t measure(const Elf64_Ehdr &Header) {
  size_t Size = Header.e_shoff + size_t{Header.e_shnum} * Header.e_shentsize;
  for (const auto &Segment : ArrayRef(static_cast<llvm::ELF::Elf64_Phdr *>(
                                          advance(&Header, Header.e_phoff)),
                                      Header.e_phnum))
    Size = std::max(Size, Segment.p_offset + Segment.p_filesz);
  return Size;
}

static CUresult loadCubin(CallTy &Call, ModuleTy &Module, const void *Image) {
  const auto &Header = *static_cast<const Elf64_Ehdr *>(Image);
  if (!isDisguised(Header))
    return CUDA_ERROR_INVALID_IMAGE;
  StringRef Bytes(static_cast<const char *>(Image), measure(Header));
  if (CUresult Result = checkCubin(Bytes))
    return Result;

  size_t Extent = 0;
  Call.unlocked([&] {
    if (Error Err =
            loadHostCode(Module, *Call.Context, {Bytes.begin(), Bytes.end()})
                .moveInto(Extent))
      printLine(llvm::toString(std::move(Err)));
  });
  if (!Extent)
    return CUDA_ERROR_INVALID_IMAGE;
  addRange({Module.Base, Extent, RangeKindTy::Module, Call.Context});
  addRange({toAddress(Module.ListBounds), sizeof(Module.ListBounds),
            RangeKindTy::Module, Call.Context});
  return CUDA_SUCCESS;
}

static CUresult load(CallTy &Call, ModuleTy &Module, const void *Image) {
  if (std::memcmp(Image, llvm::ELF::ElfMagic, 4) == 0)
    return loadCubin(Call, Module, Image);
  bool IsFatbin = std::memcmp(Image, &FatbinMagic, 4) == 0;
  bool IsPTX = std::memcmp(Image, ".ver", 4) == 0;
  return IsFatbin || IsPTX ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleLoadData(CUmodule *Handle, const void *Image) {
  return serve(__func__, [&](CallTy &Call) {
    if (CUresult Result = Call.drain())
      return Result;
    auto Module = std::make_shared<ModuleTy>();
    if (CUresult Result = load(Call, *Module, Image))
      return Result;
    *Handle = Call.Context->Modules.add(std::move(Module));
    tally("live-modules");
    return CUDA_SUCCESS;
  });
}

static std::shared_ptr<ModuleTy> findModule(CallTy &Call, CUmodule Handle) {
  std::shared_ptr<ModuleTy> *Found = Call.Context->Modules.find(Handle);
  return Found ? *Found : nullptr;
}

CUresult cuModuleUnload(CUmodule Handle) {
  return serve(__func__, [&](CallTy &Call) {
    if (CUresult Result = Call.drain())
      return Result;
    std::shared_ptr<ModuleTy> Module = findModule(Call, Handle);
    if (!Module)
      return CUDA_ERROR_INVALID_HANDLE;
    Call.Context->Modules.erase(Handle);
    for (const auto &[Name, Function] : Module->Functions)
      Call.Context->Functions.erase(Function);
    if (Module->Image) {
      removeRange(Module->Base);
      removeRange(toAddress(Module->ListBounds));
    }
    tally("live-modules", -1);
    Call.unlocked([&] { Module->Image = nullptr; });
    return CUDA_SUCCESS;
  });
}

static std::optional<DeviceGlobalTy> findGlobal(ModuleTy &Module,
                                                StringRef Name) {
  if (!Module.Image)
    return std::nullopt;
  for (auto [Names, Bounds] : llvm::zip(FunctionLists, Module.ListBounds))
    for (auto [BoundName, Bound] : llvm::zip(Names.Bounds, Bounds))
      if (Name == BoundName)
        return DeviceGlobalTy{static_cast<void *>(&Bound), sizeof(void **)};
  return llvm::expectedToOptional(Module.Image->getGlobal(Name));
}

CUresult cuModuleGetGlobal(CUdeviceptr *Address, size_t *Size, CUmodule Handle,
                           const char *Name) {
  return serve(__func__, [&](CallTy &Call) {
    std::shared_ptr<ModuleTy> Module = findModule(Call, Handle);
    if (!Module)
      return CUDA_ERROR_INVALID_HANDLE;
    std::optional<DeviceGlobalTy> Global = findGlobal(*Module, Name);
    if (!Global)
      return CUDA_ERROR_NOT_FOUND;
    *Address = toAddress(Global->Address);
    *Size = Global->Size;
    return CUDA_SUCCESS;
  });
}

/// Returns a kernel that runs the constructors or destructors in \p Global. The
/// kernel fails unless the loader has built the array in \p Bounds correctly.
static KernelTy makeListKernel(DeviceGlobalTy Global, void **(&Bounds)[2],
                               bool RunsBackwards) {
  return [=, &Bounds](LaunchTy &Launch) {
    SmallVector<void *> Functions(ArrayRef(static_cast<void **>(Global.Address),
                                           Global.Size / sizeof(void *)));
    if (Launch.NumBlocks * Launch.NumThreads != 1 || !Bounds[0] ||
        (toAddress(Bounds[1]) - toAddress(Bounds[0])) / sizeof(void *) != 1 ||
        Bounds[1][-1] != Functions.front())
      return CUDA_ERROR_LAUNCH_FAILED;
    // Reproduce a fault of clang 19's kernel, which treats a list of one
    // destructor as empty.
    if (RunsBackwards && Bounds[1] - 1 <= Bounds[0])
      return CUDA_SUCCESS;
    if (RunsBackwards)
      std::reverse(Functions.begin(), Functions.end());
    for (void *Function : Functions)
      host::HostKernelTy(Function).call({});
    return CUDA_SUCCESS;
  };
}

static KernelTy findKernel(ModuleTy &Module, StringRef Name) {
  if (!Module.Image) {
    if (Name == SegmentKernelName)
      return copySegments;
    return Name == "backhaul_help_bulk_copies" ? helpBulkCopies : KernelTy();
  }
  for (auto [Names, Bounds] : llvm::zip(FunctionLists, Module.ListBounds))
    if (Name == Names.Kernel)
      if (std::optional<DeviceGlobalTy> List = findGlobal(Module, Names.Global))
        return makeListKernel(*List, Bounds, Names.RunsBackwards);

  std::optional<DeviceGlobalTy> Code = findGlobal(Module, Name);
  if (!Code)
    return nullptr;
  // Call the kernel once, whatever the grid. Its x86-64 code gets its teams and
  // threads from libomp.
  return [Address = Code->Address](LaunchTy &Launch) {
    SmallVector<void *> Words = host::HostKernelTy::toWords(Launch.Parameters);
    host::HostKernelTy(Address).call(Words);
    return CUDA_SUCCESS;
  };
}

static std::optional<size_t> findProperty(ModuleTy &Module, StringRef Kernel,
                                          const char *Suffix) {
  if (auto Size = findGlobal(Module, Kernel.str() + Suffix))
    return *static_cast<size_t *>(Size->Address);
  return std::nullopt;
}

// Functions are loaded lazily, so the first request for one waits for all work,
// as loading a module does.
CUresult cuModuleGetFunction(CUfunction *Function, CUmodule Handle,
                             const char *Name) {
  return serve(__func__, [&](CallTy &Call) {
    std::shared_ptr<ModuleTy> Module = findModule(Call, Handle);
    if (!Module)
      return CUDA_ERROR_INVALID_HANDLE;
    if (!Module->Functions.contains(Name)) {
      KernelTy Kernel = findKernel(*Module, Name);
      if (!Kernel)
        return CUDA_ERROR_NOT_FOUND;
      if (CUresult Result = Call.drain())
        return Result;
      Module->Functions[Name] =
          Call.Context->Functions.add(std::make_shared<FunctionTy>(
              Name, std::move(Kernel),
              findProperty(*Module, Name, "_parameter_size"),
              findProperty(*Module, Name, "_cluster_width").value_or(0)));
    }
    *Function = Module->Functions[Name];
    return CUDA_SUCCESS;
  });
}
