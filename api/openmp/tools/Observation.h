//===- Observation.h - Showing work to tools --------------------*- C++ -*-===//
//
// Tells an OMPT tool and the profile about each construct, routine and
// operation. With neither, each of those costs two loads.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_TOOLS_OBSERVATION_H
#define BACKHAUL_API_OPENMP_TOOLS_OBSERVATION_H

#include "api/openmp/mapping/MapItems.h"
#include "api/openmp/tools/OMPT.h"
#include "common/device/GenericStream.h"
#include "common/support/profile/Profile.h"

namespace backhaul::omptarget {

// Both of these are made implicitly in an entry point, and so take its caller's
// address without each entry point saying so.

struct CallSiteTy {
  CallSiteTy(const IdentTy *Location,
             const void *Code = __builtin_return_address(0))
      : Source(getSource(Location)), Code(Code) {}

  /// As clang encodes it; may be null.
  const char *Source;
  const void *Code;
};

struct RoutineTy {
  RoutineTy(const char *Name, const void *Code = __builtin_return_address(0))
      : Name(Name), Code(Code) {}

  const char *Name;
  const void *Code;
};

/// One construct or routine, from its beginning to its end.
class ObservationTy {
public:
  using RefTy = std::unique_ptr<ObservationTy>;

  /// Null if no tool is watching.
  static RefTy begin(ConstructTy Construct, CallSiteTy Site, int Device,
                     bool IsNoWait) {
    return RefTy(isWatched()
                     ? new ObservationTy(Construct, Site, Device, IsNoWait)
                     : nullptr);
  }
  explicit ObservationTy(RoutineTy Routine)
      : Region{Routine.Code}, RoutineName(Routine.Name) {}
  ~ObservationTy();

  static bool isWatched() { return ompt::hasTool() || profile::isOn(); }

  /// Makes the thread's operations part of an observation, which may be null.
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

  /// The thread's; null if there is none.
  static ObservationTy *getCurrent() { return isWatched() ? Current : nullptr; }

  /// Has \p Launch queue the kernel, whose time then runs until endKernel().
  Error submitKernel(StringRef Name, int32_t NumTeams,
                     function_ref<Error()> Launch);
  void endKernel() { KernelSpan.reset(); }

private:
  friend class DataOperationTy;

  ObservationTy(ConstructTy Construct, CallSiteTy Site, int Device,
                bool IsNoWait);

  /// Null unless the profile is on. A routine's span begins with its first
  /// operation, so that mere queries are left out.
  const profile::LabelTy *getLabel();

  static inline thread_local ObservationTy *Current = nullptr;

  ompt::RegionTy Region;
  const char *RoutineName = nullptr;
  ompt_target_t Kind = {};
  int Device = -1;
  std::optional<profile::SpanTy> Span;
  std::optional<profile::SpanTy> KernelSpan;
};

/// An allocation, copy or the like of the program's data, for the length of a
/// block. It is part of the thread's observation, if there is one.
class DataOperationTy {
public:
  /// Stands for the host's device number.
  static constexpr int Host = -2;
  static constexpr int NoDevice = -1;

  /// \p Name is as clang encodes it.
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

  /// Queues the operation's copy. It also waits if a tool may read what has
  /// come back, or if a large copy's time would count as its successor's.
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
