//===- Statements.cpp - Runs the GPU's output and stop statements ---------===//
//
// The host's half of abi/FortranStatements.h. Flang links its library into each
// program statically, so this file goes into the program too, as a reverse
// region. A Fortran program has no C++ library.
//
//===----------------------------------------------------------------------===//

#include "abi/Entries.h"
#include "abi/FortranDescriptor.h"
#include "abi/FortranStatements.h"
#include "reverse-offload/protocol/Region.h"

#include <atomic>
#include <cfenv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

using namespace backhaul;
using namespace backhaul::fortran;

// Flang's library provides these.
extern "C" {
void *_FortranAioBeginExternalListOutput(int Unit, const char *File, int Line);
void *_FortranAioBeginExternalFormattedOutput(const char *Format, size_t Length,
                                              const DescriptorTy *Array,
                                              int Unit, const char *File,
                                              int Line);
void *_FortranAioBeginUnformattedOutput(int Unit, const char *File, int Line);
void *_FortranAioBeginFlush(int Unit, const char *File, int Line);
void _FortranAioEnableHandlers(void *Cookie, bool HasStatus, bool HasError,
                               bool HasEnd, bool HasRecordEnd, bool HasMessage);
bool _FortranAioSetAdvance(void *Cookie, const char *Value, size_t Length);
bool _FortranAioOutputDescriptor(void *Cookie, const DescriptorTy &Items);
int _FortranAioEndIoStatement(void *Cookie);
[[noreturn]] void _FortranAStopStatement(int Code, bool IsError, bool IsQuiet);
[[noreturn]] void _FortranAStopStatementText(const char *Text, size_t Length,
                                             bool IsError, bool IsQuiet);
[[noreturn]] void _FortranAExit(int Status);
}

namespace {

/// The library's messages give this as the name of the source file.
constexpr char SourceName[] = "GPU code";

/// A step that waits for the end of its statement. Its bytes follow it.
struct alignas(16) SavedStepTy {
  char *getBytes() { return reinterpret_cast<char *>(this + 1); }

  StepTy Step;
  SavedStepTy *Next;
  /// The statement's latest step. Only its first step keeps this up to date.
  SavedStepTy *Last;
};

void save(StepTy &Step, const char *Bytes) {
  auto *Saved = static_cast<SavedStepTy *>(
      std::malloc(sizeof(SavedStepTy) + Step.NumBytes));
  if (!Saved) {
    std::fputs("Backhaul error: the host has no room for the items of a "
               "kernel's output statement\n",
               stderr);
    std::abort();
  }
  *Saved = {Step, nullptr, Saved};
  if (Step.NumBytes)
    std::memcpy(Saved->getBytes(), Bytes, Step.NumBytes);
  if (auto *First = static_cast<SavedStepTy *>(Step.Statement))
    First->Last = First->Last->Next = Saved;
  else
    Step.Statement = Saved;
}

void *beginOutput(SavedStepTy &First) {
  auto Unit = static_cast<int>(First.Step.Values[0]);
  auto Line = static_cast<int>(First.Step.Values[1]);
  switch (First.Step.Kind) {
  case StepTy::BeginList:
    return _FortranAioBeginExternalListOutput(Unit, SourceName, Line);
  case StepTy::BeginFormatted:
    return _FortranAioBeginExternalFormattedOutput(
        First.getBytes(), First.Step.NumBytes, nullptr, Unit, SourceName, Line);
  case StepTy::BeginUnformatted:
    return _FortranAioBeginUnformattedOutput(Unit, SourceName, Line);
  default:
    return _FortranAioBeginFlush(Unit, SourceName, Line);
  }
}

/// Returns whether the statement can go on.
bool continueOutput(void *Cookie, SavedStepTy &Saved) {
  const auto &Values = Saved.Step.Values;
  if (Saved.Step.Kind == StepTy::HandleErrors) {
    _FortranAioEnableHandlers(Cookie, Values[0], Values[1], false, false,
                              false);
    return true;
  }
  if (Saved.Step.Kind == StepTy::SetAdvance)
    return _FortranAioSetAdvance(Cookie, Saved.getBytes(), Saved.Step.NumBytes);
  struct {
    DescriptorTy Header;
    DimensionTy Dimension;
  } Vector = {{Saved.getBytes(), static_cast<uint64_t>(Values[1]),
               DescriptorTy::KnownVersion, /*Rank=*/1,
               static_cast<TypeCodeTy>(Values[0]), DescriptorTy::Other, 0},
              {1, Values[2], Values[1]}};
  return _FortranAioOutputDescriptor(Cookie, Vector.Header);
}

/// Runs a whole statement, frees its steps, and returns its status.
int runOutput(SavedStepTy *First) {
  void *Cookie = beginOutput(*First);
  for (SavedStepTy *Saved = First->Next;
       Saved && continueOutput(Cookie, *Saved);)
    Saved = Saved->Next;
  int Status = _FortranAioEndIoStatement(Cookie);
  while (SavedStepTy *Done = First) {
    First = Done->Next;
    std::free(Done);
  }
  return Status;
}

/// Many threads of a kernel may stop, but the program must end only once.
[[noreturn]] void stopProgram(const StepTy &Step, const char *Text) {
  static std::atomic<bool> HasBegun = false;
  while (HasBegun.exchange(true))
    pause();
  // The library would report what this server thread has signalled.
  std::feclearexcept(FE_ALL_EXCEPT);
  const auto &Values = Step.Values;
  if (Step.Kind == StepTy::Exit)
    _FortranAExit(static_cast<int>(Values[0]));
  if (Step.Kind == StepTy::Stop)
    _FortranAStopStatement(static_cast<int>(Values[2]), Values[0], Values[1]);
  _FortranAStopStatementText(Text ? Text : "", Step.NumBytes, Values[0],
                             Values[1]);
}

void serveStep(void **Arguments) {
  StepTy &Step = *static_cast<StepTy *>(Arguments[0]);
  const auto *Bytes = static_cast<const char *>(Arguments[1]);
  if (Step.Kind > StepTy::End)
    stopProgram(Step, Bytes);
  if (Step.Kind == StepTy::End)
    Step.Values[0] = runOutput(static_cast<SavedStepTy *>(Step.Statement));
  else
    save(Step, Bytes);
}

reverse::RegionTy StatementRegion = {
    StatementRegionId, serveStep, ";GPU code;a Fortran statement;0;0;;",
    nullptr,           0,         2};

} // namespace

/// flang-link.cfg asks the linker for this symbol. The entries of a program
/// form one array, so this one must not be aligned further than the compiler's.
extern "C" {
[[gnu::section("llvm_offload_entries"), gnu::aligned(8),
  gnu::retain]] VersionedEntryTy __backhaul_fortran_statements = {
    0,
    VersionedEntryTy::KnownVersion,
    VersionedEntryTy::OpenMPKind,
    reverse::RegionEntryFlag,
    &StatementRegion,
    reverse::RegionEntryName,
    sizeof(StatementRegion),
    reverse::ProtocolVersion,
    nullptr};
}
