// x86-64 kernels with the globals that a GPU image has for its target regions.
// Each takes long enough to be worth the summary's advice.

#include "Kernel.h"
#include "abi/DeviceRuntime.h"
#include "abi/KernelDescriptor.h"

#include <unistd.h>

using namespace backhaul;

enum : uint8_t { Generic = 1, SPMD = 2 };

#define SYMBOL(Name, Suffix) __omp_offloading_1_2_##Name##_l7##Suffix
#define REGION(Name, ItsMode)                                                  \
  extern "C" const KernelConfigurationTy SYMBOL(Name, _kernel_environment) = { \
      .Mode = (ItsMode)};                                                      \
  KERNEL(__omp_offloading_1_2_##Name##_l7, 0)() { usleep(20000); }
#define DESCRIBE(Name, Flags)                                                  \
  extern "C" const KernelDescriptorTy SYMBOL(Name, _backhaul_descriptor) = {   \
      DescriptorVersion, (Flags), 0};

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
REGION(stock, SPMD)
REGION(generic, Generic)
DESCRIBE(generic, KernelDescriptorTy::HidesGeometry)
REGION(observer, SPMD)
DESCRIBE(observer, 0)
REGION(chunked, SPMD)
DESCRIBE(chunked,
         KernelDescriptorTy::HidesGeometry | KernelDescriptorTy::WasLeftAlone)
REGION(serial, Generic)
DESCRIBE(serial, 0)
REGION(_ZN4Grid5relaxEv, SPMD)
DESCRIBE(_ZN4Grid5relaxEv, KernelDescriptorTy::HidesGeometry)
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
