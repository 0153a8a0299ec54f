//===- Transfers.h - A construct's copies -----------------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_TRANSFERS_H
#define BACKHAUL_API_OPENMP_MAPPING_TRANSFERS_H

#include "api/openmp/mapping/DeviceData.h"

namespace backhaul::omptarget {

/// Copies mapped data on a stream that is borrowed only if something is queued.
/// An attached pointer keeps its value on both sides.
class TransfersTy {
public:
  explicit TransfersTy(const DeviceDataTy &Owner)
      : Device(Owner.getGeneric()), DeviceNumber(Owner.getNumber()) {}
  ~TransfersTy();

  /// For other work, which finish() then waits for.
  Expected<GenericStreamTy &> getStream();
  /// Tells that the caller has seen the stream's work done.
  void noteIdle() { IsBusy = false; }

  /// Has small uploads go to \p Uploads from now on, and not to the device.
  void holdSmallUploads(HeldUploadsTy *Uploads) { Held = Uploads; }
  bool canHold(const void *Host, size_t Size) const {
    return Size <= HeldUploadsTy::MaxSize && !Device.isDeviceMemory(Host);
  }

  /// Both take a host range, and leave out what is outside the mapping.
  Error upload(MappingTy &Mapping, uintptr_t Begin, size_t Size);
  void download(MappingTy &Mapping, uintptr_t Begin, size_t Size,
                const void *Prefetched = nullptr);

  /// For storage that is in no mapping. \p Name is as clang encodes it.
  Error uploadBytes(uintptr_t Begin, size_t Size, uintptr_t Shift,
                    const char *Name);

  Error writePointer(uintptr_t DeviceAddress, uintptr_t Value);

  /// Makes the downloads, and waits for everything.
  Error finish();

private:
  struct DownloadTy {
    void *Host;
    const void *Device;
    size_t Size;
    const void *Prefetched;
    const char *Name;
  };

  Error queueUpload(void *To, const void *From, size_t Size, const char *Name);
  Error makeDownloads();

  GenericDeviceTy &Device;
  const int DeviceNumber;
  StreamLoanTy Stream;
  bool IsBusy = false;
  HeldUploadsTy *Held = nullptr;
  /// Held back until all host pointers that they would overwrite are saved.
  SmallVector<DownloadTy, 4> Downloads;
  /// Addresses and values.
  SmallVector<MappingTy::AttachmentTy, 4> HostPointers;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_TRANSFERS_H
