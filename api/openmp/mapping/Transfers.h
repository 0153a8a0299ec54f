//===- Transfers.h - A construct's copies -----------------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_TRANSFERS_H
#define BACKHAUL_API_OPENMP_MAPPING_TRANSFERS_H

#include "api/openmp/mapping/DeviceData.h"

namespace backhaul::omptarget {

/// Makes one construct's copies, on a stream that is taken from the pool only
/// when first needed. Copies preserve attached pointers: the host keeps its
/// value of the pointer, and the device keeps its own.
class TransfersTy {
public:
  explicit TransfersTy(const DeviceDataTy &Owner)
      : Device(Owner.getGeneric()), DeviceNumber(Owner.getNumber()) {}
  ~TransfersTy();

  /// Returns the stream, for queuing other work. finish() waits for that work
  /// too.
  Expected<GenericStreamTy &> getStream();
  /// Takes over the stream of \p Earlier, with the work that it holds. This
  /// object must not have a stream yet.
  void takeStreamOf(TransfersTy &Earlier) {
    Stream = std::move(Earlier.Stream);
    IsBusy = std::exchange(Earlier.IsBusy, false);
  }
  /// Records that the caller has seen all of the stream's work complete.
  void noteIdle() { IsBusy = false; }

  /// Collects later small uploads in \p Uploads instead of sending them to the
  /// device. Pass null to stop, before calling finish().
  void holdSmallUploads(HeldUploadsTy *Uploads) { Held = Uploads; }
  bool canHold(const void *Host, size_t Size) const {
    return Size <= HeldUploadsTy::MaxSize && !Device.isDeviceMemory(Host);
  }

  /// Both functions take a host range, and clip it to the mapping. A download
  /// is only recorded here, and made by finish().
  Error upload(MappingTy &Mapping, uintptr_t Begin, size_t Size);
  void download(MappingTy &Mapping, uintptr_t Begin, size_t Size,
                const void *Prefetched = nullptr);

  /// Uploads to storage that is in no mapping. \p Name is in clang's encoding.
  Error uploadBytes(uintptr_t Begin, size_t Size, uintptr_t Shift,
                    const char *Name);

  Error writePointer(uintptr_t DeviceAddress, uintptr_t Value);

  /// Makes the downloads, waits for the stream, and restores the host's values
  /// of attached pointers.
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
  /// Deferred until finish(), so that all attached pointers that they would
  /// overwrite on the host have been saved first.
  SmallVector<DownloadTy, 4> Downloads;
  /// The saved host pointers: the address and the value of each.
  SmallVector<MappingTy::AttachmentTy, 4> HostPointers;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_TRANSFERS_H
