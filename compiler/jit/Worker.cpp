//===- Worker.cpp - The process in which the JIT library runs -------------===//
//
// This program reads bitcode from standard input and writes PTX to standard
// output. If it fails, it writes only the reason, to standard error.
//
//===----------------------------------------------------------------------===//

#include "compiler/jit/JIT.h"

#include <cstdlib>
#include <iostream>
#include <sstream>
#include <sys/resource.h>

int main(int Argc, char **Argv) {
  if (Argc != 7) {
    std::cerr << "usage: backhaul-jit ARCHITECTURE LEVEL opt|skip-opt "
                 "REPLACEMENT PRE-OPT POST-OPT <BITCODE >PTX\n"
                 "The last three are files of LLVM IR, or empty.\n";
    return 2;
  }
  // LLVM aborts on code that it cannot compile. That needs no core dump.
  const rlimit NoCore = {0, 0};
  setrlimit(RLIMIT_CORE, &NoCore);

  std::ios::sync_with_stdio(false);
  std::ostringstream Input;
  Input << std::cin.rdbuf();
  const backhaul_jit_request Request = {
      .Bitcode = Input.view().data(),
      .Size = Input.view().size(),
      .Architecture = Argv[1],
      .OptLevel = static_cast<unsigned>(std::atoi(Argv[2])),
      .SkipOpt = std::string_view(Argv[3]) == "skip-opt",
      .ReplacementModule = Argv[4],
      .PreOptModule = Argv[5],
      .PostOptModule = Argv[6]};
  char *Text = nullptr;
  const bool Succeeded = backhaul_jit_compile(&Request, &Text);
  (Succeeded ? std::cout : std::cerr) << Text << std::endl;
  std::free(Text);
  return Succeeded && std::cout ? 0 : 1;
}
