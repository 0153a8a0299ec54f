//===- Observation.cpp - Reporting work to tools --------------------------===//

#include "api/openmp/tools/Observation.h"

#include "common/support/KernelName.h"
#include "common/support/Trace.h"

namespace backhaul::omptarget {

/// The OMPT kind and the profile's name for each ConstructTy, in that order. As
/// in LLVM, nowait does not change the kind.
static constexpr std::pair<ompt_target_t, StringRef> Constructs[] = {
    {ompt_target, "target"},
    {ompt_target_enter_data, "enter data"},
    {ompt_target_exit_data, "exit data"},
    {ompt_target_update, "update"}};

/// Without -g, a kernel's name is better than the address of the call: it has
/// the line, and stays the same where the compiler has duplicated the call.
static std::string describeConstruct(CallSiteTy Site, StringRef Kernel) {
  if (trace::SourceLocationTy Source(Site.Source); Source.isKnown())
    return Source.str();
  return Kernel.empty() ? profile::describeCall(Site.Code)
                        : getSourceName(Kernel);
}

ObservationTy::ObservationTy(ConstructTy Construct, CallSiteTy Site, int Device,
                             bool IsNoWait, StringRef Kernel)
    : Region{Site.Code}, Device(Device) {
  StringRef What;
  std::tie(Kind, What) = Constructs[static_cast<size_t>(Construct)];
  if (ompt::hasTool())
    ompt::reportConstruct(ompt_scope_begin, Region, Kind, Device);
  if (!profile::isOn())
    return;
  Span.emplace(profile::LabelTy{.What = What,
                                .Site = describeConstruct(Site, Kernel),
                                .Device = Device,
                                .IsDeferred = IsNoWait});
}

ObservationTy::~ObservationTy() {
  KernelSpan.reset();
  Span.reset();
  if (Region.Id && ompt::hasTool())
    ompt::reportConstruct(ompt_scope_end, Region, Kind, Device);
}

const profile::LabelTy *ObservationTy::getLabel() {
  if (!Span && RoutineName && profile::isOn())
    Span.emplace(
        profile::LabelTy{RoutineName, profile::describeCall(Region.Code)});
  return Span ? &Span->getLabel() : nullptr;
}

Error ObservationTy::submitKernel(const LaunchDetailsTy &Details,
                                  int32_t NumTeams,
                                  function_ref<Error()> Launch) {
  ompt_id_t Id = 0;
  auto Report = [&](ompt_scope_endpoint_t Endpoint) {
    if (ompt::hasTool())
      ompt::reportSubmission(Endpoint, Region, Id, NumTeams < 0 ? 1 : NumTeams);
  };
  Report(ompt_scope_begin);
  const profile::LabelTy *Label = getLabel();
  if (Label)
    KernelSpan.emplace(profile::LabelTy{profile::what::Kernel, Label->Site,
                                        Details.Symbol.str(), Device, 0,
                                        Label->What, Label->IsDeferred});
  Error Err = Label && profile::hasSummary()
                  ? Timed.emplace().run(Details, Label->Site, Launch)
                  : Launch();
  Report(ompt_scope_end);
  return Err;
}

void ObservationTy::endKernel() {
  if (Timed)
    Timed->report();
  Timed.reset();
  KernelSpan.reset();
}

/// Returns the operation's name in the profile, or an empty string if it is too
/// quick to be worth showing.
static StringRef describe(const ompt::OperationRecordTy &Operation) {
  switch (Operation.Kind) {
  case ompt_target_data_alloc:
    return profile::what::Allocate;
  case ompt_target_data_transfer_to_device:
    return profile::what::ToDevice;
  case ompt_target_data_transfer_from_device:
    return Operation.DestinationDevice == DataOperationTy::Host
               ? profile::what::FromDevice
               : profile::what::BetweenDevices;
  default:
    return {};
  }
}

void DataOperationTy::begin(ObservationTy &Whole,
                            ompt::OperationRecordTy Operation,
                            const char *Name) {
  StringRef What = describe(Operation);
  int Device = Operation.SourceDevice == Host ? Operation.DestinationDevice
                                              : Operation.SourceDevice;
  for (int *Number : {&Operation.SourceDevice, &Operation.DestinationDevice})
    if (*Number == Host)
      *Number = ompt::HostNumber;
  State.reset(new StateTy{Whole, Operation});

  if (ompt::hasTool()) {
    ompt::reportDataOperation(ompt_scope_begin, Whole.Region, State->Id,
                              Operation);
    State->WantsCompletion =
        Operation.Kind == ompt_target_data_transfer_from_device &&
        ompt::watchesData();
  }
  const profile::LabelTy *Label = What.empty() ? nullptr : Whole.getLabel();
  if (!Label)
    return;
  State->WantsCompletion |= Operation.Size > GenericStreamTy::SnapshotLimit;
  StringRef Item = trace::SourceLocationTy::ofItem(Name).Name;
  bool IsForMapping = !Whole.RoutineName && Whole.Kind != ompt_target_update;
  const void *OnHost = What == profile::what::FromDevice ? Operation.Destination
                                                         : Operation.Source;
  State->Span.emplace(
      profile::LabelTy{.What = What,
                       .Site = Label->Site,
                       .Name = Name ? Item.str() : "",
                       .Device = Device,
                       .Bytes = Operation.Size,
                       .Whole = Label->What,
                       .HostAddress = IsForMapping ? toAddress(OnHost) : 0});
}

void DataOperationTy::end() {
  // A failed allocation counts towards the time, but not towards the bytes.
  if (State->Span && !State->Operation.Destination)
    State->Span->setBytes(0);
  State->Span.reset();
  if (ompt::hasTool())
    ompt::reportDataOperation(ompt_scope_end, State->Whole.Region, State->Id,
                              State->Operation);
}

} // namespace backhaul::omptarget
