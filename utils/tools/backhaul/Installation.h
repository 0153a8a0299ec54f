//===- Installation.h - The files that come with this command ---*- C++ -*-===//

#ifndef BACKHAUL_UTILS_TOOLS_BACKHAUL_INSTALLATION_H
#define BACKHAUL_UTILS_TOOLS_BACKHAUL_INSTALLATION_H

#include "Toolchains.h"
#include "common/support/Support.h"

namespace backhaul {

/// An installed file, which a build leaves out if its prerequisite is missing.
struct PartTy {
  std::string getPath() const;
  bool isPresent() const;
  /// If the file is missing, returns an error that says how to get it.
  Error check() const;

  StringRef Title;
  /// The path relative to lib/backhaul.
  StringRef File;
  /// What must be installed when Backhaul is built.
  StringRef Prerequisite;
};

namespace part {
constexpr PartTy Runtime = {"runtime", "libbackhaul.so.0",
                            "LLVM " BACKHAUL_DEFAULT_RELEASE};
constexpr PartTy Offload = {
    "liboffload", "libLLVMOffload.so." BACKHAUL_LIBOFFLOAD_SOVERSION,
    "the headers of liboffload-" BACKHAUL_LIBOFFLOAD_RELEASE "-dev"};
constexpr PartTy PluginFile = {"plugin for LLVM 16",
                               "llvm-16/libomptarget.rtl.cuda.nextgen.so",
                               "the CUDA Toolkit"};
constexpr PartTy JIT = {"JIT", "libbackhaul-jit.so",
                        "libllvm" BACKHAUL_JIT_RELEASE};
constexpr PartTy Fortran = {"Fortran module",
                            BACKHAUL_FLANG_FOLDER "include/backhaul.mod",
                            "flang-" BACKHAUL_FLANG_RELEASE
                            " and the clang " BACKHAUL_FLANG_RELEASE " plugin"};

#define BACKHAUL_RUNTIME_PART(Release, SOVersion)                              \
  {"OpenMP for LLVM " Release, "libomptarget.so." SOVersion,                   \
   Runtime.Prerequisite},
/// The ELF filters that have the names of LLVM's libraries.
constexpr PartTy Filters[] = {BACKHAUL_FOR_EACH_RUNTIME(BACKHAUL_RUNTIME_PART)
                                  Offload};

#define BACKHAUL_CLANG_PART(Release, Folder)                                   \
  {"clang " Release " plugin", Folder "clang-plugin.so",                       \
   "clang " Release " with the headers of clang, LLVM and OpenMP"},
constexpr PartTy ClangPlugins[] = {
    BACKHAUL_FOR_EACH_CLANG(BACKHAUL_CLANG_PART)};
} // namespace part

/// Returns the lib/backhaul folder of the installation that this command is in.
std::string getLibraryFolder();

} // namespace backhaul

#endif // BACKHAUL_UTILS_TOOLS_BACKHAUL_INSTALLATION_H
