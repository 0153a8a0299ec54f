//===- MachineInfo.cpp - backhaul info ------------------------------------===//

#include "api/Plugins.h"
#include "utils/tools/backhaul/Commands.h"
#include "utils/tools/backhaul/Installation.h"

#include "llvm/Config/llvm-config.h"

namespace backhaul {

static void printPart(const PartTy &Part) {
  printLine("  {0,-22}{1}", Part.Title,
            Part.isPresent() ? Part.File.str()
                             : "left out; needs " + Part.Prerequisite.str());
}

static void printParts() {
  printLine("Backhaul " BACKHAUL_VERSION " in {0}", getLibraryFolder());
  using namespace part;
  printPart(Runtime);
  llvm::for_each(Filters, printPart);
  printPart(PluginFile);
  printPart(JIT);
  llvm::for_each(ClangPlugins, printPart);
  printPart(Fortran);
}

static void printToolchain() {
  printLine("\nBuilt with\n  clang " LLVM_VERSION_STRING);
#ifdef BACKHAUL_CUDA_VERSION
  printLine("  CUDA " BACKHAUL_CUDA_VERSION);
#else
  printLine("  no CUDA Toolkit, so for the CPU device alone");
#endif
}

static void printDevices(GenericPluginTy &Plugin) {
  auto Devices = Plugin.getDevices();
  if (!Devices)
    return printLine("\n{0} devices: none\n  {1}", Plugin.getName(),
                     llvm::toString(Devices.takeError()));
  printLine("\n{0} devices: {1}\n  driver: {2}", Plugin.getName(),
            Devices->size(), Plugin.getDriverVersion());
  for (auto [Number, Device] : llvm::enumerate(*Devices)) {
    const DeviceInfoTy &Info = Device->getInfo();
    printLine("  {0}: {1} ({2}), {3} MiB, {4} multiprocessors, {5}unified "
              "shared memory",
              Number, Info.Name, Info.Architecture, Info.MemorySize / MiB,
              Info.NumMultiprocessors, Info.CanAccessHostMemory ? "" : "no ");
    printLine("     compile with -fopenmp {0}", Info.CompilerOption);
  }
}

int describeMachine() {
  printParts();
  printToolchain();
  for (GenericPluginTy *Plugin : getPlugins())
    printDevices(*Plugin);
  return 0;
}

} // namespace backhaul
