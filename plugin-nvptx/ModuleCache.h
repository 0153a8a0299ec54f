//===- ModuleCache.h - Modules that are loaded over and over ----*- C++ -*-===//
//
// The driver leaks some host and device memory on each load of a module whose
// kernels share a function. So once an image has been unloaded and loaded
// again, its module is kept, and later loads only reset its variables. An image
// that is loaded once costs only a hash, and is unloaded as usual.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_PLUGIN_NVPTX_MODULECACHE_H
#define BACKHAUL_PLUGIN_NVPTX_MODULECACHE_H

#include "plugin-nvptx/Context.h"

#include <deque>

namespace backhaul::nvptx {

/// Safe from any thread. Member functions need the device's gate to be quiet.
class ModuleCacheTy {
  using HashTy = std::pair<uint64_t, uint64_t>;

public:
  /// A loaded module, with what is needed to reset it for reuse.
  class ModuleTy {
  public:
    CUmodule getHandle() const { return Handle; }

  private:
    friend ModuleCacheTy;

    CUmodule Handle = nullptr;
    HashTy Hash;
    bool IsReusable = false;
    std::vector<DeviceGlobalTy> Variables;
    /// The variables' values after loading, one after the other.
    std::vector<char> InitialValues;
  };

  ModuleCacheTy(GenericDeviceTy &Device, ContextTy &Context)
      : Device(Device), Context(Context) {}

  Expected<ModuleTy> load(const ImageTy &Image, const ImageSymbolsTy &Symbols);
  /// Unloads or caches \p Module. Its kernels must have ended, since unlike
  /// cuModuleUnload, this may not wait for them.
  void unload(ModuleTy Module);

  /// Unloads the modules that are not in use.
  void releaseIdle() { shrinkTo(0); }

private:
  static constexpr size_t MaxIdleModules = 16;
  static constexpr size_t MaxIdleBytes = 32 * MiB;
  static constexpr size_t MaxRemembered = 256;

  std::optional<ModuleTy> takeIdle(HashTy Hash);
  bool wasUnloaded(HashTy Hash);
  Error findVariables(ModuleTy &Module, const ImageTy &Image,
                      const ImageSymbolsTy &Symbols);
  Error copyVariables(ModuleTy &Module, bool IsSave);
  void destroy(const ModuleTy &Module);
  void shrinkTo(size_t NumModules);

  GenericDeviceTy &Device;
  ContextTy &Context;

  /// Guards the fields below, and is not held across a driver call.
  std::mutex Lock;
  /// The cached modules that are not in use, and the hashes of unloaded images.
  /// Both lists have the oldest first.
  std::deque<ModuleTy> Idle;
  std::deque<HashTy> Unloaded;
  size_t IdleBytes = 0;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_MODULECACHE_H
