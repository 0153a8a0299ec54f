//===- ProgramSet.cpp - The libraries on one device -----------------------===//

#include "api/openmp/libraries/ProgramSet.h"

#include "common/support/profile/Profile.h"

#include "llvm/Support/Path.h"

namespace backhaul::omptarget {

/// Opening an image may need the loader's lock. So if a thread holds that lock
/// while another thread is opening the image, it waits only this long, and then
/// opens a copy of its own.
static constexpr DurationTy OpeningPatience = std::chrono::milliseconds(250);

void ProgramSetTy::update(NeedTy IsNeeded) {
  uint64_t Generation = Registry.getGeneration();
  if (DoneGeneration.load(std::memory_order_acquire) == Generation)
    return;
  bool AreAllDone = true;
  for (const LibraryRefTy &Library : Registry.snapshot())
    AreAllDone &= getStage(*Library) == StageTy::Done ||
                  ensureLoaded(Library, IsNeeded(*Library));
  if (AreAllDone)
    DoneGeneration.store(Generation, std::memory_order_release);
}

ProgramSetTy::StageTy ProgramSetTy::getStage(const LibraryTy &Library) {
  std::shared_lock Guard(Lock);
  if (Library.isClosed())
    return StageTy::Done;
  const auto *Slot = Slots.find(&Library);
  return Slot == Slots.end() ? StageTy::Absent : Slot->second.Stage;
}

ProgramSetTy::StageTy ProgramSetTy::advanceTo(const LibraryRefTy &Library,
                                              StageTy Stage) {
  std::lock_guard Guard(Lock);
  // remove() may already have run for a closed library, so a new slot would
  // never be erased.
  if (Library->isClosed())
    return StageTy::Done;
  SlotTy &Slot = Slots[Library.get()];
  Slot.Library = Library;
  return std::exchange(Slot.Stage, std::max(Slot.Stage, Stage));
}

bool ProgramSetTy::ensureLoaded(const LibraryRefTy &Library, bool IsNeeded) {
  for (BackoffTy Backoff;; Backoff.pause()) {
    StageTy Stage = getStage(*Library);
    if (Stage == StageTy::Done)
      return true;
    if (!IsNeeded && (Stage != StageTy::Absent ||
                      Device.getGeneric().getGate().hasCallingKernels()))
      return false;
    if ((Stage == StageTy::Absent ||
         (Stage == StageTy::Opening && Backoff.elapsed() > OpeningPatience &&
          process::holdsLoaderLock())) &&
        advanceTo(Library, StageTy::Opening) == Stage)
      load(Library, IsNeeded);
  }
}

/// Returns null if the library is not needed and the gate is not quiet.
Expected<std::unique_ptr<LoadedLibraryTy>>
ProgramSetTy::open(const LibraryRefTy &Library, bool IsNeeded) {
  std::optional<profile::SpanTy> Span;
  if (profile::isOn())
    Span.emplace(
        profile::LabelTy{.What = profile::what::ImageLoad,
                         .Site = llvm::sys::path::filename(Library->Name).str(),
                         .Device = Device.getNumber()});
  auto Program = LoadedLibraryTy::prepare(Device, Library);
  if (!Program)
    return Program;
  if (Span)
    Span->setBytes((*Program)->getImageSize());
  KernelGateTy::QuietTy Quiet = Device.getGeneric().getGate().acquireQuiet(
      IsNeeded ? DurationTy::max() : DurationTy::zero());
  if (!Quiet)
    return nullptr;
  // If opening fails, the image must be unloaded while the gate is still quiet.
  // Opened is declared after Quiet, and so is destroyed first.
  std::unique_ptr<LoadedLibraryTy> Opened = std::move(*Program);
  if (Error Err = Opened->open(StartServer))
    return Err;
  return Opened;
}

void ProgramSetTy::load(const LibraryRefTy &Library, bool IsNeeded) {
  std::unique_ptr<LoadedLibraryTy> Program;
  std::string Failure =
      llvm::toString(open(Library, IsNeeded).moveInto(Program));
  if (!Program && Failure.empty()) {
    std::lock_guard Guard(Lock);
    if (auto *Slot = Slots.find(Library.get());
        Slot != Slots.end() && Slot->second.Stage == StageTy::Opening)
      Slot->second.Stage = StageTy::Absent;
    return;
  }
  if (Program)
    Program->reportLoad();

  LibraryTy::PinTy Pin = Library->pin();
  if (Pin && advanceTo(Library, StageTy::Initializing) <= StageTy::Opening) {
    if (Program)
      Failure = llvm::toString(Program->initialize());
    std::lock_guard Guard(Lock);
    SlotTy &Slot = Slots[Library.get()];
    BACKHAUL_ASSERT(Slot.Stage == StageTy::Initializing,
                    "one thread initializes a library");
    Slot.Stage = StageTy::Done;
    Slot.Failure = Failure;
    if (Failure.empty()) {
      addKernels(*Program);
      Slot.Program = std::move(Program);
    } else {
      HasFailures = true;
    }
  }
  // Drop the pin first. Unloading may need the loader's lock, whose holder may
  // be waiting for the pin.
  Pin = nullptr;
  if (Program)
    LoadedLibraryTy::discard(std::move(Program));
}

void ProgramSetTy::addKernels(const LoadedLibraryTy &Program) {
  for (const RegionKernelTy &Kernel : Program.getKernels())
    if (Kernel.Code)
      AreKeysShared |=
          !Kernels.try_emplace(Kernel.Entry->Address, &Kernel).second;
}

Error ProgramSetTy::checkLoaded(NeedTy IsNeeded) {
  if (!HasFailures)
    return Error::success();
  std::shared_lock Guard(Lock);
  for (const auto &[Library, Slot] : Slots)
    if (!Slot.Failure.empty() && IsNeeded(*Library))
      return makeError("{0}", Slot.Failure);
  return Error::success();
}

Expected<ProgramSetTy::PinnedKernelTy>
ProgramSetTy::findKernel(const void *Key) {
  {
    std::shared_lock Guard(Lock);
    if (const RegionKernelTy *Kernel = Kernels.lookup(Key))
      if (LibraryTy::PinTy Pin = Kernel->Program->getLibrary().pin())
        return PinnedKernelTy{Kernel, std::move(Pin)};
  }
  auto HasKernel = [Key](const LibraryTy &Library) {
    return Library.hasKernel(Key);
  };
  if (Error Err = checkLoaded(HasKernel))
    return Err;
  for (const LibraryRefTy &Library : Registry.snapshot()) {
    if (!Library->Defect.empty())
      return makeError("{0}: {1}", Library->Name, Library->Defect);
    if (HasKernel(*Library))
      return makeError("the image of {0} lacks this target region; build all "
                       "its files with {1}",
                       Library->Name,
                       Device.getGeneric().getInfo().CompilerOption);
  }
  return makeError(
      "no registered image has this target region; link its library with clang "
      "and -fopenmp-targets, and do not use it after it is closed");
}

Error ProgramSetTy::remove(const LibraryTy &Library) {
  std::unique_ptr<LoadedLibraryTy> Program;
  {
    std::lock_guard Guard(Lock);
    auto *Slot = Slots.find(&Library);
    if (Slot == Slots.end())
      return Error::success();
    Program = std::move(Slot->second.Program);
    Slots.erase(Slot);
    if (!Program)
      return Error::success();
    for (const RegionKernelTy &Kernel : Program->getKernels())
      if (Kernels.lookup(Kernel.Entry->Address) == &Kernel)
        Kernels.erase(Kernel.Entry->Address);
    if (AreKeysShared)
      for (const SlotTy &Other : llvm::make_second_range(Slots))
        if (Other.Program)
          addKernels(*Other.Program);
  }
  Error Err = Program->runDestructors();
  LoadedLibraryTy::discard(std::move(Program));
  return Err;
}

Error ProgramSetTy::forEach(function_ref<Error(LoadedLibraryTy &)> Visit) {
  SmallVector<std::pair<LoadedLibraryTy *, LibraryTy::PinTy>> Programs;
  {
    std::shared_lock Guard(Lock);
    for (const SlotTy &Slot : llvm::make_second_range(Slots))
      if (Slot.Program)
        Programs.emplace_back(Slot.Program.get(), Slot.Library->pin());
  }
  for (auto &[Program, Pin] : llvm::reverse(Programs))
    if (Error Err = Pin ? Visit(*Program) : Error::success())
      return Err;
  return Error::success();
}

} // namespace backhaul::omptarget
