//===- GenericStream.cpp - A device's queue of work -----------------------===//

#include "common/GenericStream.h"

#include "common/Backoff.h"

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
