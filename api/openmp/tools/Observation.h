//===- Observation.h - Reporting work to tools ------------------*- C++ -*-===//
//
// These classes report each construct, routine and data operation to an OMPT
// tool and to the profile. If neither is active, each report costs two loads.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_TOOLS_OBSERVATION_H
#define BACKHAUL_API_OPENMP_TOOLS_OBSERVATION_H

#include "api/openmp/mapping/MapItems.h"
#include "api/openmp/tools/OMPT.h"
#include "common/device/TimedLaunch.h"
#include "common/support/profile/Profile.h"

namespace backhaul::omptarget {

// CallSiteTy and RoutineTy are constructed implicitly in an entry point. Their
// default argument is evaluated there, and so captures the address in the
// user's code that called the entry point.

struct CallSiteTy {
  CallSiteTy(const IdentTy *Location,
             const void *Code = __builtin_return_address(0))
      : Source(getSource(Location)), Code(Code) {}

  /// The source location in clang's encoding, or null.
  const char *Source;
  const void *Code;
};

struct RoutineTy {
  RoutineTy(const char *Name, const void *Code = __builtin_return_address(0))
      : Name(Name), Code(Code) {}

  const char *Name;
  const void *Code;
};

/// Reports one construct or routine, and lives from its beginning to its end.
class ObservationTy {
public:
  using RefTy = std::unique_ptr<ObservationTy>;

  /// Returns null if neither an OMPT tool nor the profile is active. \p Kernel
  /// is the symbol of a target construct's kernel.
  static RefTy begin(ConstructTy Construct, CallSiteTy Site, int Device,
                     bool IsNoWait, StringRef Kernel = {}) {
    return RefTy(isWatched() ? new ObservationTy(Construct, Site, Device,
                                                 IsNoWait, Kernel)
                             : nullptr);
  }
  explicit ObservationTy(RoutineTy Routine)
      : Region{Routine.Code}, RoutineName(Routine.Name) {}
  ~ObservationTy();

  static bool isWatched() { return ompt::hasTool() || profile::isOn(); }

  /// Attributes this thread's data operations to an observation while the scope
  /// lives. A null observation has no effect.
  class ScopeTy {
  public:
    explicit ScopeTy(ObservationTy *Observation) : IsSet(Observation) {
      if (IsSet)
        Outer = std::exchange(Current, Observation);
    }
    ScopeTy(const ScopeTy &) = delete;
    ~ScopeTy() {
      if (IsSet)
        Current = Outer;
    }

  private:
    const bool IsSet;
    ObservationTy *Outer = nullptr;
  };

  /// Returns this thread's current observation, or null.
  static ObservationTy *getCurrent() { return isWatched() ? Current : nullptr; }

  /// Calls \p Launch to queue the kernel, and reports the submission. The
  /// profile times the kernel until endKernel().
  Error submitKernel(const LaunchDetailsTy &Details, int32_t NumTeams,
                     function_ref<Error()> Launch);
  /// Call this once the kernel has ended without a fault.
  void endKernel();

private:
  friend class DataOperationTy;

  ObservationTy(ConstructTy Construct, CallSiteTy Site, int Device,
                bool IsNoWait, StringRef Kernel);

  /// Returns null unless the profile is on. A routine's span begins only with
  /// its first data operation, which keeps mere queries out of the profile.
  const profile::LabelTy *getLabel();

  static inline thread_local ObservationTy *Current = nullptr;

  ompt::RegionTy Region;
  const char *RoutineName = nullptr;
  ompt_target_t Kind = {};
  int Device = -1;
  std::optional<profile::SpanTy> Span;
  std::optional<profile::SpanTy> KernelSpan;
  /// Empty unless the summary is on.
  std::optional<TimedLaunchTy> Timed;
};

/// Reports one allocation, copy or other operation on the program's data, which
/// lasts as long as this object. The operation belongs to the thread's current
/// observation, and is not reported if there is none.
class DataOperationTy {
public:
  /// Stands for the host's device number.
  static constexpr int Host = -2;
  static constexpr int NoDevice = -1;

  /// \p Name is the list item's name in clang's encoding.
  DataOperationTy(const ompt::OperationRecordTy &Operation,
                  const char *Name = nullptr) {
    if (ObservationTy *Whole = ObservationTy::getCurrent())
      begin(*Whole, Operation, Name);
  }
  DataOperationTy(const DataOperationTy &) = delete;
  ~DataOperationTy() {
    if (State)
      end();
  }

  static DataOperationTy ofAllocation(uintptr_t HostBegin, int Device,
                                      size_t Size, const char *Name = nullptr) {
    return {{ompt_target_data_alloc, toPointer(HostBegin), Host, nullptr,
             Device, Size},
            Name};
  }
  void setAllocated(const void *Address) {
    if (State)
      State->Operation.Destination = Address;
  }

  static void noteRelease(uintptr_t Address, int Device) {
    DataOperationTy({ompt_target_data_delete, toPointer(Address), Device,
                     nullptr, NoDevice, 0});
  }

  /// Queues the operation's copy. Also waits for the copy if an OMPT tool may
  /// read the downloaded data, or if the profile would otherwise charge a large
  /// copy's time to the next operation.
  Error copy(GenericStreamTy &Stream, GenericStreamTy::CopierTy Copier,
             void *To, const void *From, size_t Size) const {
    Error Err = (Stream.*Copier)(To, From, Size);
    return !Err && State && State->WantsCompletion ? Stream.synchronize()
                                                   : std::move(Err);
  }

private:
  struct StateTy {
    ObservationTy &Whole;
    ompt::OperationRecordTy Operation;
    ompt_id_t Id = 0;
    bool WantsCompletion = false;
    std::optional<profile::SpanTy> Span = std::nullopt;
  };

  void begin(ObservationTy &Whole, ompt::OperationRecordTy Operation,
             const char *Name);
  void end();

  std::unique_ptr<StateTy> State;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_TOOLS_OBSERVATION_H
