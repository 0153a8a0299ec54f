//===- Main.cpp - The program backhaul-link -------------------------------===//
//
// The name under which the program is run selects one of the stages in
// Stages.h.
//
//===----------------------------------------------------------------------===//

#include "compiler/link/Stages.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace backhaul::link;

int main(int Argc, char **Argv) {
  BumpPtrAllocator Allocator;
  SmallVector<const char *> Expanded(Argv + 1, Argv + Argc);
  Check(cl::ExpansionContext(Allocator, cl::TokenizeGNUCommandLine)
            .expandResponseFiles(Expanded));
  ArgumentsTy Arguments(Expanded.begin(), Expanded.end());

  StringRef Name = sys::path::filename(Argv[0]);
  if (Name == "clang-linker-wrapper")
    return linkProgram(std::move(Arguments));
  if (Name == "clang-nvlink-wrapper")
    return linkGPUImage(std::move(Arguments));
  errs() << "backhaul-link: clang runs this program when it links with "
            "Backhaul's configuration files\n";
  return 2;
}
