//===- Installation.cpp - The files that come with this command -----------===//

#include "utils/tools/backhaul/Installation.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace backhaul {

std::string getLibraryFolder() {
  namespace path = llvm::sys::path;
  std::string Self = llvm::sys::fs::getMainExecutable("", nullptr);
  return formatText("{0}/lib/backhaul",
                    path::parent_path(path::parent_path(Self)));
}

std::string PartTy::getPath() const {
  return formatText("{0}/{1}", getLibraryFolder(), File);
}

bool PartTy::isPresent() const { return llvm::sys::fs::exists(getPath()); }

Error PartTy::check() const {
  if (isPresent())
    return Error::success();
  return makeError("'{0}' is missing; keep bin/ and lib/ together, or build "
                   "Backhaul again with {1}",
                   getPath(), Prerequisite);
}

} // namespace backhaul
