//===- Uploader.h - Filling a construct's mappings --------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_UPLOADER_H
#define BACKHAUL_API_OPENMP_MAPPING_UPLOADER_H

#include "api/openmp/mapping/DataEnvironment.h"
#include "api/openmp/mapping/Transfers.h"

namespace backhaul::omptarget {

/// Copies items in and attaches pointers, after DataEnvironmentTy::acquire().
class UploaderTy {
public:
  UploaderTy(DataEnvironmentTy &Data, TransfersTy &Transfers)
      : Data(Data), Transfers(Transfers) {}

  /// Queues the uploads for a target region, ahead of its kernel.
  Error queue() { return upload(/*IsKernelNext=*/true); }
  /// Tells other threads that the new mappings are filled. Call this once the
  /// uploads that queue() began are done.
  void markPresent();

  /// Replaces queue() and markPresent() in a data construct. On return, the
  /// uploads are either done or in the backlog.
  Error finish();

private:
  bool canDefer(BacklogTy::EpochTy Epoch);
  Error upload(bool IsKernelNext);
  Error uploadItems(bool IntoNewMappings);
  Error attach(const MapItemTy &Item, bool IntoNewMappings);
  bool isAttachmentDue(const MapItemTy &Item) const;
  Error attachBounds(const MapItemTy &Item, MappingTy &Holder);
  Error publishArrivals(bool IsWaitNext);

  DataEnvironmentTy &Data;
  TransfersTy &Transfers;
  EventLoanTy UploadsDone;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_UPLOADER_H
