//===- Assembler.cpp - PTX to cubin, by the driver ------------------------===//

#include "plugin-nvptx/Assembler.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"

namespace backhaul::nvptx {

static Expected<std::vector<char>> link(ContextTy &Context, CUlinkState State,
                                        std::string Text) {
  if (Error Err = Context.check(
          CUDA_CALL(cuLinkAddData, State, CU_JIT_INPUT_PTX, Text.data(),
                    Text.size() + 1, "image.ptx", 0, nullptr, nullptr)))
    return Err;
  void *Cubin = nullptr;
  size_t Size = 0;
  if (Error Err =
          Context.check(CUDA_CALL(cuLinkComplete, State, &Cubin, &Size)))
    return Err;
  return ArrayRef(static_cast<char *>(Cubin), Size).vec();
}

Expected<std::vector<char>> assemblePTX(ContextTy &Context, StringRef Text) {
  // The driver writes to Log and Values for as long as the link state lives.
  char Log[4 * KiB] = {};
  void *Values[] = {Log, toPointer(sizeof(Log) - 1)};
  CUjit_option Options[] = {CU_JIT_ERROR_LOG_BUFFER,
                            CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  CUlinkState State = nullptr;
  if (Error Err = Context.check(
          CUDA_CALL(cuLinkCreate, std::size(Options), Options, Values, &State)))
    return Err;
  auto Destroy = llvm::make_scope_exit([&] { Driver.cuLinkDestroy(State); });

  Expected<std::vector<char>> Cubin =
      link(Context, State, Text.split('\0').first.str());
  if (Cubin)
    return Cubin;
  return makeError("the driver cannot compile the PTX ({0}): {1}",
                   llvm::toString(Cubin.takeError()),
                   llvm::join(llvm::split(StringRef(Log).trim(), '\n'), "; "));
}

} // namespace backhaul::nvptx
