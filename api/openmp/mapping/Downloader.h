//===- Downloader.h - Copying a construct's items out -----------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_DOWNLOADER_H
#define BACKHAUL_API_OPENMP_MAPPING_DOWNLOADER_H

#include "api/openmp/mapping/DataEnvironment.h"
#include "api/openmp/mapping/Transfers.h"

namespace backhaul::omptarget {

class DownloaderTy {
public:
  DownloaderTy(DataEnvironmentTy &Data, TransfersTy &Transfers)
      : Data(Data), Transfers(Transfers) {}

  /// Optional. Queues the downloads that finish() is likely to need behind the
  /// kernel, which saves a round trip if they are small.
  Error prefetch();

  /// Releases the mappings, and waits for the downloads that this calls for.
  /// Call it when the kernel is done, so that whoever releases a mapping last
  /// sees the results of all.
  Error finish();

private:
  bool isCopiedOut(const MapItemTy &Item) const;

  DataEnvironmentTy &Data;
  TransfersTy &Transfers;
  /// The data of the items that were prefetched, one after the other.
  SmallVector<char, 128> Prefetched;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_DOWNLOADER_H
