// What a profiler injects for NVTX, cut down to printing the ranges.

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <stdatomic.h>
#include <stdio.h>

static nvtxDomainHandle_t createDomain(const char *Name) {
  printf("domain %s\n", Name);
  return NULL;
}

static nvtxRangeId_t startRange(nvtxDomainHandle_t Domain,
                                const nvtxEventAttributes_t *Attributes) {
  static atomic_int Last;
  int Range = ++Last;
  printf("start %d %s\n", Range, Attributes->message.ascii);
  return Range;
}

static void endRange(nvtxDomainHandle_t Domain, nvtxRangeId_t Range) {
  printf("end %d\n", (int)Range);
}

// NOLINTNEXTLINE(readability-identifier-naming)
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t GetTable) {
  const NvtxExportTableCallbacks *Callbacks = GetTable(NVTX_ETID_CALLBACKS);
  NvtxFunctionTable Table = NULL;
  unsigned Size = 0;
  if (!Callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &Table, &Size))
    return 0;
  *Table[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer)createDomain;
  *Table[NVTX_CBID_CORE2_DomainRangeStartEx] = (NvtxFunctionPointer)startRange;
  *Table[NVTX_CBID_CORE2_DomainRangeEnd] = (NvtxFunctionPointer)endRange;
  return 1;
}
