//===- RefusalsPass.cpp - Report what a device must not run ---------------===//

#include "compiler/MendMarkers.h"
#include "compiler/passes/mends/MendPasses.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

bool backhaul::plugin::reportRefusals(Module &M) {
  for (CallBase *Marker : callsOf(M, RefusalMarker)) {
    StringRef Message;
    getConstantStringInfo(Marker->getArgOperand(1), Message);
    M.getContext().emitError(Message);
  }
  return false;
}
