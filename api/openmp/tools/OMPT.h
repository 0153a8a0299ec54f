//===- OMPT.h - The callbacks of an OMPT tool -------------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_TOOLS_OMPT_H
#define BACKHAUL_API_OPENMP_TOOLS_OMPT_H

#include "common/support/Support.h"

#include <atomic>
#include <omp-tools.h>

namespace backhaul::omptarget::ompt {

/// True while libomp has a tool. The store publishes the libomp entry points
/// that connect() has looked up.
inline std::atomic<bool> HasTool;

inline bool hasTool() {
  return LLVM_UNLIKELY(HasTool.load(std::memory_order_acquire));
}

/// The host's device number, as reported to a tool. It grows as devices are
/// numbered.
inline std::atomic<int> HostNumber = 0;

/// Connects to libomp's tool, if there is one. Call this before the first
/// event, but not during libomp's initialization, which is when the tool
/// registers.
void connect();

// Call the following functions only if hasTool() is true.

/// The state that the callbacks of one construct or routine share. The tool
/// gets pointers into it, so it must not move.
struct RegionTy {
  const void *Code;
  ompt_data_t *Task = nullptr;
  ompt_data_t *TargetTask = nullptr;
  ompt_data_t Data = {};
  ompt_id_t Id = 0;
};

/// The arguments of a data-operation callback.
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
/// Whether the tool has a callback for the end of a data operation.
bool watchesData();
/// Returns the module id to pass to reportUnload().
uint64_t reportLoad(int Device, StringRef Image);

/// Whether reportLoad() shows the image to the tool.
bool readsImages();

// The following functions do nothing if there is no tool.

void reportDeviceStart(int Device, const char *Type, void *Handle);
void reportDeviceEnd(int Device);
void reportUnload(int Device, uint64_t Module);

} // namespace backhaul::omptarget::ompt

#endif // BACKHAUL_API_OPENMP_TOOLS_OMPT_H
