//===- OMPT.h - The callbacks of an OMPT tool -------------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_TOOLS_OMPT_H
#define BACKHAUL_API_OPENMP_TOOLS_OMPT_H

#include "common/support/Support.h"

#include <atomic>
#include <omp-tools.h>

namespace backhaul::omptarget::ompt {

/// Set, with release order, while libomp has a tool.
inline std::atomic<bool> HasTool;

inline bool hasTool() {
  return LLVM_UNLIKELY(HasTool.load(std::memory_order_acquire));
}

/// The number by which a tool knows the host. It grows as devices are numbered.
inline std::atomic<int> HostNumber = 0;

/// Asks libomp for its tool. Call it before the first event, but not while
/// libomp is starting, which is when the tool registers.
void connect();

// These need a tool.

/// What the callbacks of one construct or routine share. It must not move.
struct RegionTy {
  const void *Code;
  ompt_data_t *Task = nullptr;
  ompt_data_t *TargetTask = nullptr;
  ompt_data_t Data = {};
  ompt_id_t Id = 0;
};

struct OperationRecordTy {
  ompt_target_data_op_t Kind;
  const void *Source;
  int SourceDevice;
  const void *Destination;
  int DestinationDevice;
  size_t Size;
};

void reportConstruct(ompt_scope_endpoint_t Endpoint, RegionTy &Region,
                     ompt_target_t Kind, int Device);
void reportDataOperation(ompt_scope_endpoint_t Endpoint, RegionTy &Region,
                         ompt_id_t &Id, const OperationRecordTy &Operation);
void reportSubmission(ompt_scope_endpoint_t Endpoint, RegionTy &Region,
                      ompt_id_t &Id, unsigned NumTeams);
bool watchesData();
/// Returns the module's id.
uint64_t reportLoad(int Device, StringRef Image);

// These do nothing without one.

void reportDeviceStart(int Device, const char *Type, void *Handle);
void reportDeviceEnd(int Device);
void reportUnload(int Device, uint64_t Module);

} // namespace backhaul::omptarget::ompt

#endif // BACKHAUL_API_OPENMP_TOOLS_OMPT_H
