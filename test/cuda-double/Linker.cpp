//===- Linker.cpp - Compiling PTX -----------------------------------------===//

#include "test/cuda-double/Call.h"
#include "test/cuda-double/Module.h"

#include "llvm/Support/MemoryBuffer.h"

#include <cstdio>

using namespace backhaul;
using namespace backhaul::cuda_double;

Expected<std::vector<char>> cuda_double::compilePTX(StringRef Text) {
  StringRef Path = Text.split(".file 1 \"").second.split("\"\n").first;
  auto File = llvm::MemoryBuffer::getFile(Path);
  if (!File)
    return makeError("ptxas fatal   : cannot read '{0}'", Path);
  return std::vector((*File)->getBufferStart(), (*File)->getBufferEnd());
}

CUresult cuLinkCreate(unsigned NumOptions, CUjit_option *Options, void **Values,
                      CUlinkState *State) {
  return serve(__func__, [&](CallTy &Call) {
    char *Log = nullptr;
    size_t LogSize = 0;
    for (unsigned I = 0; I < NumOptions; ++I) {
      if (Options[I] == CU_JIT_ERROR_LOG_BUFFER)
        Log = static_cast<char *>(Values[I]);
      else if (Options[I] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
        LogSize = toAddress(Values[I]);
      else
        return CUDA_ERROR_NOT_SUPPORTED;
    }
    *State = Call.Context->Links.add({{Log, LogSize}, {}});
    return CUDA_SUCCESS;
  });
}

static CUresult serveLink(StringRef Name, CUlinkState State,
                          function_ref<CUresult(LinkTy &)> Body) {
  return serve(Name, [&](CallTy &Call) {
    LinkTy *Link = Call.Context->Links.find(State);
    return Link ? Body(*Link) : CUDA_ERROR_INVALID_HANDLE;
  });
}

CUresult cuLinkAddData(CUlinkState State, CUjitInputType Type, void *Data,
                       size_t Size, const char *, unsigned, CUjit_option *,
                       void **) {
  return serveLink(__func__, State, [&](LinkTy &Link) {
    StringRef Text(static_cast<char *>(Data), Size);
    if (Type != CU_JIT_INPUT_PTX || !Link.Cubin.empty())
      return CUDA_ERROR_NOT_SUPPORTED;
    if (!Text.ends_with(StringRef("", 1)))
      return CUDA_ERROR_INVALID_VALUE;
    Error Err = compilePTX(Text).moveInto(Link.Cubin);
    if (!Err)
      return CUDA_SUCCESS;
    std::snprintf(Link.ErrorLog.data(), Link.ErrorLog.size(), "%s\n",
                  llvm::toString(std::move(Err)).c_str());
    return CUDA_ERROR_INVALID_PTX;
  });
}

CUresult cuLinkComplete(CUlinkState State, void **Cubin, size_t *Size) {
  return serveLink(__func__, State, [&](LinkTy &Link) {
    *Cubin = Link.Cubin.data();
    *Size = Link.Cubin.size();
    return validIf(*Size);
  });
}

CUresult cuLinkDestroy(CUlinkState State) {
  return serve(__func__, [&](CallTy &Call) {
    return Call.Context->Links.erase(State) ? CUDA_SUCCESS
                                            : CUDA_ERROR_INVALID_HANDLE;
  });
}
