//===- Translation.h - The parts of translateFortran() ----------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_PASSES_FORTRAN_TRANSLATION_H
#define BACKHAUL_COMPILER_PASSES_FORTRAN_TRANSLATION_H

#include "compiler/passes/runtime/ClangCalls.h"

namespace backhaul::plugin::fortran {

bool isFromFlang(const llvm::Module &M);
bool isFlangGPUModule(const llvm::Module &M);

/// A descriptor has a type without a name, and starts with its data's address.
inline bool isDescriptor(llvm::Type *T) {
  auto *Members = dyn_cast<llvm::StructType>(T);
  return Members && Members->isLiteral() && Members->getNumElements() &&
         Members->getElementType(0)->isPointerTy();
}

/// Ends the compilation, because the code at \p Place has \p What.
[[noreturn]] void refuse(const llvm::Instruction &Place,
                         const llvm::Twine &What);

/// Calls a function of clang's interface, with the source location and the
/// thread number that the device runtime ignores in front of \p Arguments.
llvm::CallInst *callAsClang(llvm::IRBuilder<> &B, llvm::Type *Result,
                            const llvm::Twine &Name,
                            llvm::ArrayRef<llvm::Value *> Arguments = {});

/// Inlines a call of \p Outlined, which flang has made for one construct, in
/// front of \p Place. Then erases \p Place and the function.
void inlineOutlined(llvm::Function &Outlined,
                    llvm::ArrayRef<llvm::Value *> Arguments,
                    llvm::CallBase &Place);

/// If \p Store fills a field of the record for a construct's body, returns the
/// load with which the body reads that field.
llvm::LoadInst *findFieldLoad(llvm::StoreInst &Store);

/// Gives each thread its own copy of the variables that loops use as
/// temporaries.
void privatizeTemporaries(llvm::Function &Kernel);

/// Inlines the bodies of `teams` and `distribute` constructs.
void joinConstructs(llvm::Module &M);

/// Turns the calls that run a loop through a callback into loops.
void expandLoops(llvm::Module &M);

/// For the CPU device, gives each loop with an ordered region to one thread.
/// There libomp would wait for ever, as it does not know of the loop.
void serializeOrderedLoops(llvm::Module &M);

/// Gives each parallel region one parameter for each value that it uses.
void unpackRegions(llvm::Module &M);

/// Makes \p Region pass \p Address too, and returns the parameter that gets it.
llvm::Argument &addCapture(const ParallelTy &Region, llvm::Value &Address);

void translateReductions(llvm::Module &M);
void translateTasks(llvm::Module &M);

/// Decides which threads run the code outside the kernel's parallel regions.
void chooseMode(const KernelTy &Kernel);

} // namespace backhaul::plugin::fortran

#endif // BACKHAUL_COMPILER_PASSES_FORTRAN_TRANSLATION_H
