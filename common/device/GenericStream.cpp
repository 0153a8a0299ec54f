//===- GenericStream.cpp - A device's queue of work -----------------------===//

#include "common/device/GenericStream.h"

#include "common/support/Backoff.h"

namespace backhaul {

Error pollUntilDone(function_ref<Expected<bool>()> IsDone) {
  for (BackoffTy Backoff;; Backoff.pause()) {
    Expected<bool> Done = IsDone();
    if (!Done || *Done)
      return Done.takeError();
  }
}

Error GenericEventTy::synchronize() {
  return pollUntilDone([this] { return isReached(); });
}

Error GenericStreamTy::synchronize() {
  return pollUntilDone([this] { return query(); });
}

} // namespace backhaul
