//===- Installation.h - The files that come with this command ---*- C++ -*-===//

#ifndef BACKHAUL_UTILS_TOOLS_BACKHAUL_INSTALLATION_H
#define BACKHAUL_UTILS_TOOLS_BACKHAUL_INSTALLATION_H

#include "common/support/Support.h"

namespace backhaul {

/// Something that a build may or may not include.
struct PartTy {
  std::string getPath() const;
  bool isPresent() const;
  /// Fails, saying how to get the part, unless it is present.
  Error check() const;

  StringRef Title;
  /// Within lib/backhaul.
  StringRef File;
  /// What has to be there when Backhaul is built.
  StringRef Prerequisite;
};

namespace part {
constexpr PartTy Runtime = {"runtime", "libbackhaul.so.0", "LLVM 19"};
constexpr PartTy OpenMP19 = {"OpenMP for LLVM 19", "libomptarget.so.19.1",
                             "LLVM 19"};
constexpr PartTy OpenMP22 = {"OpenMP for LLVM 22", "libomptarget.so.22.1",
                             "LLVM 19"};
constexpr PartTy Offload = {"liboffload", "libLLVMOffload.so.22.1",
                            "the headers of liboffload-22-dev"};
constexpr PartTy PluginFile = {"plugin for LLVM 16",
                               "llvm-16/libomptarget.rtl.cuda.nextgen.so",
                               "the CUDA Toolkit"};
constexpr PartTy JIT = {"JIT", "libbackhaul-jit.so", "libllvm19"};
constexpr PartTy Clang19 = {"clang 19 plugin", "clang-plugin.so",
                            "libclang-19-dev"};
constexpr PartTy Clang22 = {"clang 22 plugin", "llvm-22/clang-plugin.so",
                            "clang-22, libclang-22-dev, llvm-22-dev and the "
                            "headers of libomp-22-dev"};
constexpr PartTy Fortran = {"Fortran module", "llvm-22/include/backhaul.mod",
                            "flang-22 and the clang 22 plugin"};

/// The libraries that bear the names of LLVM's.
constexpr PartTy Filters[] = {OpenMP19, OpenMP22, Offload};
} // namespace part

/// The lib/backhaul folder that goes with this executable.
std::string getLibraryFolder();

} // namespace backhaul

#endif // BACKHAUL_UTILS_TOOLS_BACKHAUL_INSTALLATION_H
