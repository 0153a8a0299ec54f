//===- ImageRegistry.h - The images of the process --------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_PROGRAM_IMAGEREGISTRY_H
#define BACKHAUL_COMMON_PROGRAM_IMAGEREGISTRY_H

#include "common/program/Image.h"

#include "llvm/ADT/STLExtras.h"

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

namespace backhaul {

class GenericDeviceTy;

/// The images of one executable or shared library: the same code for several
/// architectures.
class ImageBundleTy {
public:
  /// \p Key identifies the bundle, and \p Name stands for it in messages.
  ImageBundleTy(const void *Key, std::string Name)
      : Key(Key), Name(std::move(Name)) {}

  /// A failure matters only if no other image fits.
  void addImage(Expected<ImageTy> Image);

  const void *getKey() const { return Key; }
  StringRef getName() const { return Name; }
  ArrayRef<ImageTy> getImages() const { return Images; }

  /// The failures given to addImage().
  ArrayRef<std::string> getRejections() const { return Rejections; }

  /// The image that suits \p Device best, or the reason that none does. Bitcode
  /// is the last choice, and has to be compiled.
  Expected<const ImageTy *> selectImage(const GenericDeviceTy &Device) const;

private:
  const void *Key;
  std::string Name;
  SmallVector<ImageTy, 1> Images;
  std::vector<std::string> Rejections;
};

/// The registered bundles, oldest first. Safe from any thread.
template <typename BundleTy> class ImageRegistryTy {
public:
  using BundleRefTy = std::shared_ptr<BundleTy>;

  /// Returns false if the key is registered already.
  bool add(BundleRefTy Bundle) {
    std::lock_guard Guard(Lock);
    if (locate(Bundle->getKey()) != Bundles.end())
      return false;
    Bundles.push_back(std::move(Bundle));
    Generation.fetch_add(1, std::memory_order_release);
    return true;
  }

  /// Returns null if the key is not registered.
  BundleRefTy remove(const void *Key) {
    std::lock_guard Guard(Lock);
    auto Found = locate(Key);
    if (Found == Bundles.end())
      return nullptr;
    BundleRefTy Bundle = std::move(*Found);
    Bundles.erase(Found);
    return Bundle;
  }

  std::vector<BundleRefTy> snapshot() const {
    std::lock_guard Guard(Lock);
    return Bundles;
  }

  /// Grows with each bundle added. Whoever has handled a snapshot taken after
  /// reading some value is up to date as long as it reads that value.
  uint64_t getGeneration() const {
    return Generation.load(std::memory_order_acquire);
  }

private:
  auto locate(const void *Key) {
    return llvm::find_if(Bundles, [Key](const BundleRefTy &Bundle) {
      return Bundle->getKey() == Key;
    });
  }

  mutable std::mutex Lock;
  std::vector<BundleRefTy> Bundles;
  std::atomic<uint64_t> Generation = 0;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_PROGRAM_IMAGEREGISTRY_H
