//===- Assembler.h - ptxas, with a register budget per kernel ---*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_LINK_ASSEMBLER_H
#define BACKHAUL_COMPILER_LINK_ASSEMBLER_H

#include "compiler/link/Tools.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace backhaul::link {

/// The value of --register-budget.
struct RegisterBudgetTy {
  static llvm::Expected<RegisterBudgetTy> parse(llvm::StringRef Text);

  /// Whether each kernel's budget is chosen from its occupancy and spills.
  bool IsAutomatic = false;
  /// Otherwise the budget of every kernel, or zero for none.
  unsigned Registers = 0;
};

class AssemblerTy {
public:
  /// \p UserOptions follow all other options of ptxas.
  AssemblerTy(std::string Ptxas, std::string Architecture,
              ArgumentsTy UserOptions)
      : Ptxas(std::move(Ptxas)), Architecture(std::move(Architecture)),
        UserOptions(std::move(UserOptions)) {}

  /// Assembles a file for nvlink. Returns the exit status of ptxas.
  int assembleObject(llvm::StringRef Input, llvm::StringRef Output) const;

  /// Links the given relocatable cubin into the given image, with its messages
  /// going to the given file. Returns an exit status.
  using LinkTy =
      llvm::function_ref<int(const std::string &Cubin, const std::string &Image,
                             const std::string &Log)>;

  /// Makes an image of \p PTX, which must be the whole program unless there is
  /// a \p Link. If that fails, prints nothing and returns false.
  bool makeImage(llvm::StringRef PTX, RegisterBudgetTy Budget, LinkTy Link,
                 llvm::StringRef Output) const;

private:
  struct ResultTy {
    std::string Image, Log;
  };

  ArgumentsTy optionsFor(llvm::StringRef PTX) const;
  std::optional<ResultTy> tryAssemble(llvm::StringRef PTX, LinkTy Link) const;
  ResultTy chooseBudgets(llvm::StringRef PTX, LinkTy Link,
                         const ResultTy &Unlimited) const;
  bool isVerbose() const;

  std::string Ptxas, Architecture;
  ArgumentsTy UserOptions;
};

} // namespace backhaul::link

#endif // BACKHAUL_COMPILER_LINK_ASSEMBLER_H
