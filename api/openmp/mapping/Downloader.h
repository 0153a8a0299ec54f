//===- Downloader.h - Copying a construct's items out -----------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_DOWNLOADER_H
#define BACKHAUL_API_OPENMP_MAPPING_DOWNLOADER_H

#include "api/openmp/mapping/DataEnvironment.h"
#include "api/openmp/mapping/Transfers.h"

namespace backhaul::omptarget {

/// Ends a construct's use of its mappings, and copies its items to the host.
class DownloaderTy {
public:
  DownloaderTy(DataEnvironmentTy &Data, TransfersTy &Transfers)
      : Data(Data), Transfers(Transfers) {}

  /// Optional. Queues, behind the kernel, the downloads that finish() is likely
  /// to need. They go to a private buffer, and save a round trip if they are
  /// small.
  Error prefetch();

  /// Whether finish() would do no more than decrement counts, if it were called
  /// now.
  bool hasNothingToDo();

  /// Decrements the reference counts, copies items out, and removes the
  /// mappings that are no longer used. Call this only after the kernel has
  /// ended, so that the last thread to release a mapping sees the results of
  /// all kernels.
  Error finish();

private:
  void foresee();
  bool isCopiedOut(const MapItemTy &Item) const;

  DataEnvironmentTy &Data;
  TransfersTy &Transfers;
  /// The data of the items that were prefetched, one after the other.
  SmallVector<char, 128> Prefetched;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_DOWNLOADER_H
