//===- FortranLibrary.cpp - Fit a module to the device's Fortran library --===//

#include "compiler/passes/fortran/FortranPasses.h"
#include "compiler/passes/fortran/Translation.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/IPO/AlwaysInliner.h"

using namespace llvm;

namespace backhaul::plugin {

static constexpr char FortranLibraryName[] = "device-fortran";

bool linkFortranLibrary(Module &M) {
  return fortran::isFlangGPUModule(M) && linkLibrary(M, FortranLibraryName);
}

/// Returns the name that the library has for \p I, or nothing if the back end
/// compiles \p I well.
static StringRef findMathFunction(const Instruction &I) {
  // The back end's remainder is not exact.
  if (I.getOpcode() == Instruction::FRem)
    return "fmod";
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  switch (Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::powi:
    if (isa<Constant>(Call->getArgOperand(1)))
      return "";
    [[fallthrough]];
  case Intrinsic::acos:
  case Intrinsic::asin:
  case Intrinsic::atan:
  case Intrinsic::atan2:
  case Intrinsic::cos:
  case Intrinsic::cosh:
  case Intrinsic::exp:
  case Intrinsic::exp10:
  case Intrinsic::exp2:
  case Intrinsic::ldexp:
  case Intrinsic::llround:
  case Intrinsic::log:
  case Intrinsic::log10:
  case Intrinsic::log2:
  case Intrinsic::lround:
  case Intrinsic::pow:
  case Intrinsic::sin:
  case Intrinsic::sinh:
  case Intrinsic::tan:
  case Intrinsic::tanh:
    return Intrinsic::getBaseName(Call->getIntrinsicID()).split('.').second;
  default:
    return "";
  }
}

static void callMathFunction(Instruction &I, StringRef Name) {
  IRBuilder<> B(&I);
  Type *Real = I.getOperand(0)->getType();
  if (!Real->isFloatTy() && !Real->isDoubleTy())
    fortran::refuse(I, "the function " + Name +
                           " for a real kind other than 4 and 8");
  SmallVector<Value *> Arguments(drop_end(I.operands(), isa<CallBase>(I)));
  // The library takes and returns 64-bit integers.
  for (Value *&Argument : Arguments)
    if (Argument->getType()->isIntegerTy())
      Argument = B.CreateSExt(Argument, B.getInt64Ty());
  Value *Result = callRuntime(
      B, I.getType() == Real ? Real : B.getInt64Ty(),
      "__backhaul_math_" + Name + (Real->isFloatTy() ? "f" : ""), Arguments);
  I.replaceAllUsesWith(
      I.getType() == Real ? Result : B.CreateTrunc(Result, I.getType()));
  I.eraseFromParent();
}

bool lowerFortranMath(Module &M, ModuleAnalysisManager &Analyses) {
  if (!fortran::isFlangGPUModule(M))
    return false;
  for (Function &F : M)
    for (Instruction *I : findAll<Instruction>(F))
      if (StringRef Name = findMathFunction(*I); !Name.empty())
        callMathFunction(*I, Name);
  linkLibrary(M, FortranLibraryName);
  Analyses.invalidate(M, PreservedAnalyses::none());
  AlwaysInlinerPass().run(M, Analyses);
  return true;
}

} // namespace backhaul::plugin
