//===- Nvtx.cpp - Ranges for NVIDIA's profilers ---------------------------===//

#include "common/support/profile/Nvtx.h"

#ifndef BACKHAUL_HAS_NVTX

void backhaul::profile::startNvtx() {}
uint64_t backhaul::profile::beginNvtxRange(const LabelTy &) { return 0; }
void backhaul::profile::endNvtxRange(uint64_t) {}

#else

#include <nvtx3/nvToolsExt.h>

namespace backhaul::profile {

static nvtxDomainHandle_t getDomain() {
  static nvtxDomainHandle_t Domain = nvtxDomainCreateA("Backhaul");
  return Domain;
}

void startNvtx() { getDomain(); }

uint64_t beginNvtxRange(const LabelTy &Label) {
  std::string Text = formatText("{0} {1}", Label.What,
                                Label.Whole.empty() ? Label.Site : Label.Name);
  nvtxEventAttributes_t Attributes = {};
  Attributes.version = NVTX_VERSION;
  Attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  Attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
  Attributes.message.ascii = Text.c_str();
  return nvtxDomainRangeStartEx(getDomain(), &Attributes);
}

void endNvtxRange(uint64_t Range) { nvtxDomainRangeEnd(getDomain(), Range); }

} // namespace backhaul::profile

#endif
