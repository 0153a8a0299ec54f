//===- ModuleCache.cpp - Modules that are loaded over and over ------------===//

#include "plugin-nvptx/ModuleCache.h"

#include "common/support/Trace.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace backhaul::nvptx {

std::optional<ModuleCacheTy::ModuleTy> ModuleCacheTy::takeIdle(HashTy Hash) {
  std::lock_guard Guard(Lock);
  auto Found = llvm::find_if(
      Idle, [Hash](const ModuleTy &Module) { return Module.Hash == Hash; });
  if (Found == Idle.end())
    return std::nullopt;
  ModuleTy Module = std::move(*Found);
  Idle.erase(Found);
  IdleBytes -= Module.InitialValues.size();
  return Module;
}

bool ModuleCacheTy::wasUnloaded(HashTy Hash) {
  std::lock_guard Guard(Lock);
  return llvm::is_contained(Unloaded, Hash);
}

/// Lists the module's variables. Fails if one cannot be reset, or if they are
/// too large to cache.
Error ModuleCacheTy::findVariables(ModuleTy &Module, const ImageTy &Image,
                                   const ImageSymbolsTy &Symbols) {
  if (Image.getKind() != ImageTy::KindTy::Cubin)
    return makeError("only the driver can look inside");

  size_t Total = 0;
  for (const auto &[Name, Symbol] : Symbols) {
    if (Symbol.HidesVariable)
      return makeError("'{0}' names more than one thing", Name);
    if (!Symbol.IsVariable)
      continue;
    CUdeviceptr Address = 0;
    size_t Size = 0;
    if (Error Err = Context.enter([&, Text = Name.str()] {
          return Context.check(CUDA_CALL(cuModuleGetGlobal, &Address, &Size,
                                         Module.Handle, Text.c_str()));
        }))
      return makeError("'{0}': {1}", Name, llvm::toString(std::move(Err)));
    Module.Variables.push_back({toPointer(Address), Size});
    Total += Size;
  }
  if (Total > MaxIdleBytes)
    return makeError("its variables take {0} bytes", Total);
  Module.InitialValues.resize(Total);
  return Error::success();
}

/// Saves the variables to InitialValues, or else resets them from it.
Error ModuleCacheTy::copyVariables(ModuleTy &Module, bool IsSave) {
  return Device.runOnStream([&](GenericStreamTy &Stream) -> Error {
    char *Next = Module.InitialValues.data();
    for (auto [Address, Size] : Module.Variables) {
      if (Error Err = IsSave ? Stream.download(Next, Address, Size)
                             : Stream.upload(Address, Next, Size))
        return Err;
      Next += Size;
    }
    return Error::success();
  });
}

Expected<ModuleCacheTy::ModuleTy>
ModuleCacheTy::load(const ImageTy &Image, const ImageSymbolsTy &Symbols) {
  llvm::XXH128_hash_t Digest =
      llvm::xxh3_128bits(llvm::arrayRefFromStringRef(Image.getBytes()));
  HashTy Hash(Digest.high64, Digest.low64);
  if (std::optional<ModuleTy> Module = takeIdle(Hash)) {
    Error Err = copyVariables(*Module, /*IsSave=*/false);
    if (!Err)
      return std::move(*Module);
    destroy(*Module);
    return Err;
  }

  ModuleTy Module;
  Module.Hash = Hash;
  if (Error Err = Context.enter([&] {
        return Context.check(CUDA_CALL(cuModuleLoadData, &Module.Handle,
                                       Image.getBytes().data()));
      }))
    return Err;
  if (!wasUnloaded(Hash))
    return Module;

  Error Err = findVariables(Module, Image, Symbols);
  if (!Err)
    Err = copyVariables(Module, /*IsSave=*/true);
  std::string Obstacle = llvm::toString(std::move(Err));
  Module.IsReusable = Obstacle.empty();
  BACKHAUL_DEBUG(
      "The image is loaded again, and its module {0}{1}",
      Module.IsReusable ? "will be kept" : "cannot be kept: ", Obstacle);
  return Module;
}

// Errors are ignored: the module is then unloaded with the context.
void ModuleCacheTy::destroy(const ModuleTy &Module) {
  llvm::consumeError(Context.enter(
      [&] { return Context.check(CUDA_CALL(cuModuleUnload, Module.Handle)); }));
  std::lock_guard Guard(Lock);
  if (llvm::is_contained(Unloaded, Module.Hash))
    return;
  Unloaded.push_back(Module.Hash);
  if (Unloaded.size() > MaxRemembered)
    Unloaded.pop_front();
}

void ModuleCacheTy::unload(ModuleTy Module) {
  if (!Module.IsReusable)
    return destroy(Module);
  {
    std::lock_guard Guard(Lock);
    IdleBytes += Module.InitialValues.size();
    Idle.push_back(std::move(Module));
  }
  shrinkTo(MaxIdleModules);
}

void ModuleCacheTy::shrinkTo(size_t NumModules) {
  std::vector<ModuleTy> Surplus;
  {
    std::lock_guard Guard(Lock);
    for (; Idle.size() > NumModules || IdleBytes > MaxIdleBytes;
         Idle.pop_front()) {
      IdleBytes -= Idle.front().InitialValues.size();
      Surplus.push_back(std::move(Idle.front()));
    }
  }
  for (const ModuleTy &Module : Surplus)
    destroy(Module);
}

} // namespace backhaul::nvptx
