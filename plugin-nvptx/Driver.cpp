//===- Driver.cpp - libcuda, opened on demand -----------------------------===//

#include "plugin-nvptx/Driver.h"

#include "common/process/Process.h"
#include "common/process/Teardown.h"
#include "common/support/Once.h"

#include <dlfcn.h>

namespace backhaul::nvptx {

static Expected<DriverTy> findFunctions(void *Library) {
  DriverTy Table{};
  const char *Missing = nullptr;
  auto Find = [&]<typename T>(T &Function, const char *Name) {
    Function = reinterpret_cast<T>(dlsym(Library, Name));
    if (!Function)
      Missing = Name;
  };
#define EXPANDED_NAME(Name) #Name
#define CUDA_FUNCTION(Name) Find(Table.Name, EXPANDED_NAME(Name));
#include "plugin-nvptx/Driver.def"
  Find(Table.cuEventElapsedTimeV1, "cuEventElapsedTime");
  if (Missing)
    return makeError("the NVIDIA driver is too old, as it lacks {0}; install "
                     "one for CUDA 12 or later",
                     Missing);
  Find(Table.cuFuncGetParamInfo, "cuFuncGetParamInfo");
  return Table;
}

Error loadDriver() {
  OnceTy &Setup = immortal<OnceTy>();
  if (Setup.isDone())
    return Error::success();
  void *Library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NODELETE);
  if (!Library)
    return makeError("there is no NVIDIA driver ({0}); install one, or add its "
                     "folder to LD_LIBRARY_PATH",
                     dlerror());
  Expected<DriverTy> Table = findFunctions(Library);
  if (!Table)
    return Table.takeError();

  return Setup.run([&] {
    Driver = *Table;
    if (int Count = 0;
        Driver.cuDeviceGetCount(&Count) == CUDA_ERROR_NOT_INITIALIZED)
      process::holdExitHandlersOf(LoadedObjectTy::ofHandle(Library));
    return Error::success();
  });
}

Error openDriver() {
  if (Error Err = loadDriver())
    return Err;
  process::noteUnforkableState();
  CUresult Result = Driver.cuInit(0);
  if (Result == CUDA_ERROR_NO_DEVICE)
    return makeError("the NVIDIA driver finds no GPU (CUDA_ERROR_NO_DEVICE); "
                     "check nvidia-smi and CUDA_VISIBLE_DEVICES");
  if (Result != CUDA_SUCCESS)
    return makeError("the NVIDIA driver does not start: cuInit failed: {0}; "
                     "check nvidia-smi",
                     describe(Result));
  return Error::success();
}

std::string describe(CUresult Result) {
  const char *Name = nullptr;
  const char *Text = nullptr;
  if (Driver.cuGetErrorName(Result, &Name) != CUDA_SUCCESS ||
      Driver.cuGetErrorString(Result, &Text) != CUDA_SUCCESS)
    return formatText("CUDA error {0}", static_cast<int>(Result));
  return formatText("{0} ({1})", Text, Name);
}

Error makeDriverError(CUresult Result, const char *Function) {
  return makeError("{0} failed: {1}", Function, describe(Result));
}

} // namespace backhaul::nvptx
