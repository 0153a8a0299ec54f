//===- CompiledImages.cpp - One library's JIT results ---------------------===//

#include "api/openmp/libraries/CompiledImages.h"

#include "common/program/JIT.h"
#include "common/support/Settings.h"

#include "llvm/Support/MemoryBuffer.h"

namespace backhaul::omptarget {

static Expected<std::string> compile(StringRef Bitcode,
                                     StringRef Architecture) {
  const std::string &Path = settings().JIT.ReplacementObject;
  if (Path.empty())
    return jit::compile(Bitcode, Architecture);
  auto File = llvm::MemoryBuffer::getFile(Path);
  if (!File)
    return makeError(
        "cannot read LIBOMPTARGET_JIT_REPLACEMENT_OBJECT, '{0}': {1}", Path,
        File.getError().message());
  return (*File)->getBuffer().str();
}

Expected<std::vector<char>> CompiledImagesTy::get(StringRef Bitcode,
                                                  StringRef Architecture) {
  std::lock_guard Guard(Lock);
  std::string &Code = ByArchitecture[Architecture];
  if (Code.empty())
    if (Error Err = compile(Bitcode, Architecture).moveInto(Code))
      return Err;
  return std::vector(Code.begin(), Code.end());
}

} // namespace backhaul::omptarget
