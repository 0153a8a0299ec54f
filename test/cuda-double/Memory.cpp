//===- Memory.cpp - The memory that the driver knows ----------------------===//

#include "test/cuda-double/Memory.h"

#include "common/support/Pages.h"
#include "test/cuda-double/Call.h"

#include <cstring>
#include <sys/mman.h>
#include <utility>

using namespace backhaul;
using namespace backhaul::cuda_double;

static constexpr size_t PageSize = 4 * KiB;
static constexpr size_t Alignment = 512;
static constexpr int Poison = 0xa5;
/// Only this much of an allocation is filled with Poison, since touching all of
/// a large block would make every test slow.
static constexpr size_t MaxPoisoned = 2 * MiB;

static std::map<CUdeviceptr, RangeTy> &ranges() {
  return immortal<std::map<CUdeviceptr, RangeTy>>();
}

/// Maps a block that is followed by a guard page, so that an overrun past its
/// aligned size faults. Returns zero on failure.
static CUdeviceptr mapGuarded(size_t Size) {
  size_t Usable = llvm::alignTo(Size, PageSize);
  void *Pages = mapPages(Usable + PageSize);
  if (!Pages)
    return 0;
  mprotect(advance(Pages, Usable), PageSize, PROT_NONE);
  std::memset(Pages, Poison, std::min(Usable, MaxPoisoned));
  return toAddress(Pages) + Usable - llvm::alignTo(Size, Alignment);
}

static void unmapGuarded(const RangeTy &Range) {
  unmapPages(toPointer(llvm::alignDown(Range.Begin, PageSize)),
             llvm::alignTo(Range.Size, PageSize) + PageSize);
}

static unsigned NumWorking = 0;
static bool IsHidden = true;

static void updateAccess(const RangeTy &Range) {
  if (Range.Kind == RangeKindTy::Device)
    mprotect(toPointer(llvm::alignDown(Range.Begin, PageSize)),
             llvm::alignTo(Range.Size, PageSize),
             IsHidden ? PROT_NONE : PROT_READ | PROT_WRITE);
}

static void setHidden(bool Hide) {
  if (std::exchange(IsHidden, Hide) != Hide)
    llvm::for_each(llvm::make_second_range(ranges()), updateAccess);
}

void cuda_double::beginWork() {
  ++NumWorking;
  setHidden(false);
}

void cuda_double::endWork() {
  if (--NumWorking)
    return;
  // A long test would spend most of its time in mprotect, so its later pauses
  // are sampled. The period is prime so as not to keep step with a loop.
  constexpr uint64_t FirstPauses = 500, Period = 31;
  static uint64_t NumPauses = 0;
  ++NumPauses;
  setHidden(NumPauses <= FirstPauses || NumPauses % Period == 0);
}

static void account(const RangeTy &Range, int64_t Sign) {
  int64_t Change = Sign * static_cast<int64_t>(Range.Size);
  if (Range.Kind == RangeKindTy::Device) {
    Range.Context->UsedMemory += Change;
    tally("live-device-bytes", Change);
  } else if (Range.Kind == RangeKindTy::Registered) {
    tally("live-registered-bytes", Change);
  } else if (Range.Kind != RangeKindTy::Module) {
    tally("live-host-bytes", Change);
  }
}

void cuda_double::addRange(const RangeTy &Range) {
  ranges().emplace(Range.Begin, Range);
  account(Range, 1);
  updateAccess(Range);
}

void cuda_double::removeRange(CUdeviceptr Begin) {
  RangeTy Range = ranges().extract(Begin).mapped();
  account(Range, -1);
  if (Range.Kind != RangeKindTy::Module &&
      Range.Kind != RangeKindTy::Registered)
    unmapGuarded(Range);
}

void cuda_double::removeRangesOf(const ContextTy &Context) {
  for (const auto &[Begin, Range] : llvm::make_early_inc_range(ranges()))
    if (Range.Context == &Context)
      removeRange(Begin);
}

/// The last range that has a byte in common with the given one.
static const RangeTy *findOverlap(CUdeviceptr Begin, size_t Size) {
  auto Next = ranges().upper_bound(Begin + Size - 1);
  if (Next == ranges().begin())
    return nullptr;
  const RangeTy &Range = std::prev(Next)->second;
  return Range.Begin + Range.Size > Begin ? &Range : nullptr;
}

const RangeTy *cuda_double::findRange(CUdeviceptr Address) {
  return findOverlap(Address, 1);
}

bool cuda_double::isReachable(const ContextTy &Context, CUdeviceptr Begin,
                              size_t Size) {
  const RangeTy *Range = findRange(Begin);
  if (!Range)
    return Begin && options().HasPageableAccess;
  return Range->holds(Begin, Size) &&
         (!Range->isOnDevice() || Range->Context == &Context);
}

static size_t getFreeMemory(const ContextTy &Context) {
  return options().MemoryMiB * MiB - Context.UsedMemory;
}

static CUresult allocate(StringRef Name, CUdeviceptr *Result, size_t Size,
                         RangeKindTy Kind) {
  return serve(Name, [&](CallTy &Call) {
    if (!Size)
      return CUDA_ERROR_INVALID_VALUE;
    size_t Limit = Kind == RangeKindTy::Device ? getFreeMemory(*Call.Context)
                                               : getHostMemorySize();
    CUdeviceptr Begin = Size <= Limit ? mapGuarded(Size) : 0;
    if (!Begin)
      return CUDA_ERROR_OUT_OF_MEMORY;
    addRange({Begin, Size, Kind, Call.Context});
    *Result = Begin;
    return CUDA_SUCCESS;
  });
}

CUresult cuMemAlloc(CUdeviceptr *Result, size_t Size) {
  return allocate(__func__, Result, Size, RangeKindTy::Device);
}

CUresult cuMemAllocManaged(CUdeviceptr *Result, size_t Size, unsigned) {
  return allocate(__func__, Result, Size, RangeKindTy::Managed);
}

CUresult cuMemHostAlloc(void **Result, size_t Size, unsigned) {
  CUdeviceptr Begin = 0;
  CUresult Outcome = allocate(__func__, &Begin, Size, RangeKindTy::Host);
  *Result = toPointer(Begin);
  return Outcome;
}

CUresult cuMemHostRegister(void *Begin, size_t Size, unsigned) {
  return serve(__func__, [&](CallTy &Call) {
    if (!Begin || !Size)
      return CUDA_ERROR_INVALID_VALUE;
    if (findOverlap(toAddress(Begin), Size))
      return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    addRange({toAddress(Begin), Size, RangeKindTy::Registered, Call.Context});
    return CUDA_SUCCESS;
  });
}

static CUresult release(StringRef Name, CUdeviceptr Begin,
                        ArrayRef<RangeKindTy> Kinds,
                        CUresult IfUnknown = CUDA_ERROR_INVALID_VALUE) {
  return serve(Name, [&](CallTy &Call) {
    if (CUresult Result = Call.drain())
      return Result;
    const RangeTy *Range = findRange(Begin);
    if (!Range || Range->Begin != Begin ||
        !llvm::is_contained(Kinds, Range->Kind) ||
        !isReachable(*Call.Context, Begin, Range->Size))
      return IfUnknown;
    removeRange(Begin);
    return CUDA_SUCCESS;
  });
}

CUresult cuMemFree(CUdeviceptr Begin) {
  return release(__func__, Begin, {RangeKindTy::Device, RangeKindTy::Managed});
}

CUresult cuMemFreeHost(void *Begin) {
  return release(__func__, toAddress(Begin), RangeKindTy::Host);
}

CUresult cuMemHostUnregister(void *Begin) {
  return release(__func__, toAddress(Begin), RangeKindTy::Registered,
                 CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *Result, void *Host,
                                   unsigned Flags) {
  return serve(__func__, [&](CallTy &) {
    *Result = toAddress(Host);
    const RangeTy *Range = findRange(*Result);
    return validIf(!Flags && Range && !Range->isOnDevice());
  });
}

CUresult cuMemGetInfo(size_t *Free, size_t *Total) {
  return serve(__func__, [&](CallTy &Call) {
    *Free = getFreeMemory(*Call.Context);
    *Total = options().MemoryMiB * MiB;
    return CUDA_SUCCESS;
  });
}

static unsigned getMemoryType(const RangeTy *Range) {
  if (!Range)
    return 0;
  return Range->isOnDevice() || Range->Kind == RangeKindTy::Managed
             ? CU_MEMORYTYPE_DEVICE
             : CU_MEMORYTYPE_HOST;
}

// For pageable memory this succeeds, and gives zeros.
CUresult cuPointerGetAttributes(unsigned Count, CUpointer_attribute *Attributes,
                                void **Values, CUdeviceptr Address) {
  return serve(__func__, NeedsTy::Init, [&](CallTy &) {
    const RangeTy *Range = findRange(Address);
    for (unsigned I = 0; I < Count; ++I) {
      if (Attributes[I] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
        *static_cast<CUdeviceptr *>(Values[I]) = Range ? Range->Begin : 0;
      else if (Attributes[I] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
        *static_cast<size_t *>(Values[I]) = Range ? Range->Size : 0;
      else if (Attributes[I] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        *static_cast<unsigned *>(Values[I]) = getMemoryType(Range);
      else if (Attributes[I] == CU_POINTER_ATTRIBUTE_IS_MANAGED)
        *static_cast<unsigned *>(Values[I]) =
            Range && Range->Kind == RangeKindTy::Managed;
      else
        return CUDA_ERROR_NOT_SUPPORTED;
    }
    return CUDA_SUCCESS;
  });
}
