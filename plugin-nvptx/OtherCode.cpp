//===- OtherCode.cpp - Who else may use the CUDA driver -------------------===//

#include "plugin-nvptx/OtherCode.h"

#include "common/process/LoadedObject.h"

#include "llvm/ADT/StringExtras.h"

#include <atomic>

namespace backhaul::nvptx {

/// Whether importing \p Import lets code reach the driver, either directly or
/// by dynamic lookup, as the CUDA runtime does.
static bool leadsToDriver(StringRef Import) {
  if (Import.consume_front("cu"))
    return !Import.empty() && llvm::isUpper(Import.front());
  return llvm::is_contained({"dlopen", "dlmopen", "dlsym", "dlvsym"}, Import);
}

static bool isRuntimeOrDriver(const LoadedObjectTy &Object) {
  StringRef Name = Object.getFileName();
  return Name.starts_with("libomp.so") || Name.starts_with("libcuda.so") ||
         Name.starts_with("libnvidia-") ||
         Object.getKey() == LoadedObjectTy::defining(leadsToDriver).getKey();
}

bool mayOtherCodeUseDriver() {
  // GPU work can outlive the library that queued it, so IsFound is never reset.
  // It is stored before NumChecked, which lets other threads skip the search.
  static std::atomic<bool> IsFound = false;
  static std::atomic<uint64_t> NumChecked = 0;
  if (IsFound)
    return true;
  LoadedObjectTy::forEachNew(NumChecked, [](const LoadedObjectTy &Object) {
    if (!isRuntimeOrDriver(Object) && Object.imports(leadsToDriver))
      IsFound = true;
  });
  return IsFound;
}

} // namespace backhaul::nvptx
