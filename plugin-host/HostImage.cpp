//===- HostImage.cpp - An x86-64 image, loaded by dlopen ------------------===//

#include "plugin-host/HostImage.h"

#include "plugin-host/HostStream.h"

#include "llvm/Object/ELF.h"

#include <cstring>
#include <dlfcn.h>
#include <ffi.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm::ELF;

namespace backhaul::host {

SmallVector<void *> HostKernelTy::toWords(StringRef Parameters) {
  SmallVector<void *> Words(
      llvm::divideCeil(Parameters.size(), sizeof(void *)));
  llvm::copy(Parameters, reinterpret_cast<char *>(Words.data()));
  return Words;
}

void HostKernelTy::call(MutableArrayRef<void *> Arguments) const {
  SmallVector<ffi_type *, 16> Types(Arguments.size(), &ffi_type_pointer);
  SmallVector<void *, 16> Addresses(llvm::make_pointer_range(Arguments));
  ffi_cif Signature;
  ffi_prep_cif(&Signature, FFI_DEFAULT_ABI, Types.size(), &ffi_type_void,
               Types.data());
  ffi_call(&Signature, FFI_FN(Function), nullptr, Addresses.data());
}

void HostKernelTy::run(const LaunchGeometryTy &Geometry,
                       MutableArrayRef<void *> Arguments) const {
  auto Call = [&] { call(Arguments); };
  if (RunLeague)
    RunLeague(
        Geometry.CPUTeams, Geometry.CPUThreadLimit,
        [](void *Context) { (*static_cast<decltype(Call) *>(Context))(); },
        &Call);
  else if (Geometry.CPUCallWithLimit && OpenMPUse != OpenMPUseTy::None)
    Geometry.CPUCallWithLimit(Geometry.CPUThreadLimit, Call);
  else
    Call();
}

static OpenMPUseTy findOpenMPUse(const LoadedObjectTy &Image) {
  auto IsOpenMP = [](StringRef Name) {
    return Name.contains("omp_") || Name.contains("kmp");
  };
  auto GoesBeyondTeams = [&](StringRef Name) {
    return IsOpenMP(Name) && (Name.contains("task") || Name.contains("alloc") ||
                              Name.contains("cancel"));
  };
  if (Image.imports(GoesBeyondTeams))
    return OpenMPUseTy::Any;
  return Image.imports(IsOpenMP) ? OpenMPUseTy::Teams : OpenMPUseTy::None;
}

Expected<std::unique_ptr<DeviceImageTy>>
HostImageTy::load(const ImageTy &Image, ImageSymbolsTy Symbols,
                  FaultSignalTy &Signal) {
  std::unique_ptr<HostImageTy> Loaded(new HostImageTy(std::move(Symbols)));
  std::vector<char> Copy(Image.getBytes().begin(), Image.getBytes().end());
  if (Error Err = Loaded->takeFunctionArrays(Copy))
    return Err;
  if (Error Err = Loaded->open({Copy.data(), Copy.size()}))
    return Err;
  watchImage(Loaded->getObject(), Signal);
  Loaded->OpenMPUse = findOpenMPUse(Loaded->getObject());
  return Loaded;
}

/// Records the constructor and destructor arrays, and sets their sizes to zero
/// in \p Copy. The dynamic loader would otherwise run them on the wrong thread,
/// under its lock, and at exit while the image is in use.
Error HostImageTy::takeFunctionArrays(MutableArrayRef<char> Copy) {
  auto ELF = llvm::cantFail(
      llvm::object::ELF64LEFile::create({Copy.data(), Copy.size()}));
  auto Entries = ELF.dynamicEntries();
  if (!Entries)
    return Entries.takeError();
  for (const auto &Entry : *Entries) {
    int64_t Tag = Entry.getTag();
    FunctionArrayTy &Array = Tag == DT_INIT_ARRAY || Tag == DT_INIT_ARRAYSZ
                                 ? Constructors
                                 : Destructors;
    if (Tag == DT_INIT_ARRAY || Tag == DT_FINI_ARRAY) {
      Array.FileAddress = Entry.getPtr();
    } else if (Tag == DT_INIT_ARRAYSZ || Tag == DT_FINI_ARRAYSZ) {
      Array.Size = Entry.getVal();
      const_cast<llvm::object::ELF64LE::Dyn &>(Entry).d_un.d_val = 0;
    }
  }
  return Error::success();
}

/// Given a path that it has seen, dlopen returns the object that it loaded
/// then, which may outlive dlclose. Descriptor numbers are reused, so each load
/// makes its path unique by encoding a serial number in redundant separators:
/// for load 2 and descriptor 5, "/proc/PID/fd///./5".
static std::string makeUniquePath(int File) {
  static std::atomic<uint64_t> NumPaths = 0;
  std::string Path = formatText("/proc/{0}/fd", getpid());
  for (uint64_t Serial = ++NumPaths; Serial; Serial >>= 1)
    Path += Serial & 1 ? "/." : "//";
  return formatText("{0}/{1}", Path, File);
}

Error HostImageTy::open(StringRef Copy) {
  File = memfd_create("backhaul-image", MFD_CLOEXEC);
  if (File < 0 || write(File, Copy.data(), Copy.size()) != std::ssize(Copy))
    return makeError("cannot copy the x86-64 image to memory: {0}",
                     std::strerror(errno));
  Handle = dlopen(makeUniquePath(File).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!Handle)
    return makeError("cannot load the x86-64 image: {0}; check that all that "
                     "its kernels use is declared target",
                     dlerror());
  // New files get the lowest free descriptor, so this limit leaves the program
  // most of the usual 1,024.
  constexpr int MaxKeptFile = 128;
  if (File > MaxKeptFile)
    close(std::exchange(File, -1));
  return Error::success();
}

HostImageTy::~HostImageTy() {
  if (Handle) {
    forgetImage(getObject());
    dlclose(Handle);
  }
  if (File >= 0)
    close(File);
}

Expected<DeviceGlobalTy> HostImageTy::getGlobal(StringRef Name) {
  const ImageSymbolTy *Symbol = findSymbol(Name);
  if (!Symbol)
    return makeError("the x86-64 image does not define '{0}'", Name);
  return DeviceGlobalTy{getObject().locate(Symbol->Address), Symbol->Size};
}

Expected<std::unique_ptr<GenericKernelTy>>
HostImageTy::getKernel(StringRef Name) {
  Expected<DeviceGlobalTy> Function = getGlobal(Name);
  if (!Function)
    return Function.takeError();
  // Only flang emits a kernel environment for a CPU kernel, and only flang's
  // kernels need RunLeague.
  const ImageSymbolTy *RunLeague = findSymbol("__backhaul_run_league");
  if (!RunLeague || !findSymbol((Name + "_kernel_environment").str()))
    return std::make_unique<HostKernelTy>(Function->Address, OpenMPUse);
  return std::make_unique<HostKernelTy>(
      Function->Address, OpenMPUse,
      reinterpret_cast<HostKernelTy::RunLeagueTy>(
          getObject().locate(RunLeague->Address)));
}

template <int Number> static int returnConstant() { return Number; }

// The image imports libomp's omp_get_device_num, which returns the host's
// number. Redirect the import to a function that returns \p Number.
Error HostImageTy::setDeviceNumber(int Number) {
  static constexpr auto Answers =
      []<int... Numbers>(std::integer_sequence<int, Numbers...>) {
        return std::array{&returnConstant<Numbers>...};
      }(std::make_integer_sequence<int, 128>());
  return getObject()
      .redirectImports({{"omp_get_device_num", Answers.at(Number)}})
      .takeError();
}

ArrayRef<void (*)()> HostImageTy::locate(FunctionArrayTy Array) const {
  return {static_cast<void (**)()>(getObject().locate(Array.FileAddress)),
          Array.Size / sizeof(void *)};
}

template <typename RangeTy>
static Error callEach(GenericStreamTy &Stream, RangeTy Functions) {
  return static_cast<HostStreamTy &>(Stream).run([Functions] {
    for (auto *Function : Functions)
      Function();
  });
}

Error HostImageTy::launchConstructors(GenericStreamTy &Stream) {
  return callEach(Stream, locate(Constructors));
}

Error HostImageTy::launchDestructors(GenericStreamTy &Stream) {
  return callEach(Stream, llvm::reverse(locate(Destructors)));
}

} // namespace backhaul::host
