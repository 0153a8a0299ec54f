//===- Building.h - Helpers for calling the device runtime ------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_PASSES_RUNTIME_BUILDING_H
#define BACKHAUL_COMPILER_PASSES_RUNTIME_BUILDING_H

#include "abi/DeviceCalls.h"
#include "compiler/passes/Passes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PassManager.h"

namespace backhaul::plugin {

/// The module flag of a module that uses Backhaul's device runtime. Its value
/// is 1, until LTO has linked the module with the rest of its image.
constexpr char RuntimeFlag[] = "backhaul-device-runtime";
constexpr uint32_t LinkedModule = 2;
/// The module flag that finishModule() leaves.
constexpr char FinishedFlag[] = "backhaul-finished";

/// Metadata on allocas. Other threads may use the first kind, if its address
/// escapes, and never use the second. An alloca without either is shared only
/// through a parallel region that a generic kernel's main thread starts.
constexpr char SharedTag[] = "backhaul.shared";
constexpr char PrivateTag[] = "backhaul.private";

/// Function attributes. The first marks a kernel that is generic, and the
/// second a function that the workers of such a kernel call.
constexpr char GenericAttribute[] = "backhaul-generic";
constexpr char RegionAttribute[] = "backhaul-region";

/// A call of this stands beside each use of the launch's geometry by the
/// program itself. It is removed at the end.
constexpr char ObserverName[] = "__backhaul_observes_geometry";

constexpr int64_t MaxBlockSize = 1024;
constexpr unsigned SharedAddressSpace = 3;
/// How much of a block's 48 KiB of static shared memory a kernel's variables
/// may take.
constexpr uint64_t MaxSharedBytes = 24 << 10;

inline bool usesRuntime(const llvm::Module &M) {
  return M.getModuleFlag(RuntimeFlag);
}

inline uint64_t getFlag(const llvm::Module &M, llvm::StringRef Name,
                        uint64_t Otherwise) {
  auto *Value =
      llvm::mdconst::extract_or_null<llvm::ConstantInt>(M.getModuleFlag(Name));
  return Value ? Value->getZExtValue() : Otherwise;
}

inline bool isLinked(const llvm::Module &M) {
  return getFlag(M, RuntimeFlag, 0) == LinkedModule;
}

inline bool isKernel(const llvm::Function &F) {
  return !F.isDeclaration() &&
         (F.hasFnAttribute("kernel") ||
          F.getCallingConv() == llvm::CallingConv::PTX_Kernel);
}

/// Linking appends a number to the name of an internal function that several
/// modules have. For NVPTX, no dot comes before it.
inline bool isCopyOf(const llvm::Function *F, llvm::StringRef Name) {
  return F && F->getName().rtrim(".0123456789") == Name;
}

inline void addTag(llvm::Instruction &I, llvm::StringRef Tag) {
  I.setMetadata(Tag, llvm::MDNode::get(I.getContext(), {}));
}

inline uint64_t getSize(const llvm::AllocaInst &Variable) {
  return *Variable.getAllocationSize(Variable.getDataLayout());
}

/// Returns the instructions of one kind, so that the caller may change \p F.
template <typename T> llvm::SmallVector<T *> findAll(llvm::Function &F) {
  llvm::SmallVector<T *> Found;
  for (llvm::Instruction &I : instructions(F))
    if (auto *Match = dyn_cast<T>(&I))
      Found.push_back(Match);
  return Found;
}

inline llvm::StringRef getCalleeName(const llvm::Value *V) {
  auto *Call = dyn_cast<llvm::CallBase>(V);
  return Call && Call->getCalledFunction()
             ? Call->getCalledFunction()->getName()
             : "";
}

inline bool startsWithAny(llvm::StringRef Name,
                          llvm::ArrayRef<llvm::StringLiteral> Prefixes) {
  return any_of(Prefixes, [&](llvm::StringRef Prefix) {
    return Name.starts_with(Prefix);
  });
}

/// Returns all objects that \p Pointer may point into, however long the way.
inline llvm::SmallVector<const llvm::Value *>
objectsBehind(const llvm::Value *Pointer) {
  llvm::SmallVector<const llvm::Value *> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
  return Objects;
}

/// Calls a function of the runtime, which linkRuntime() links in later.
llvm::CallInst *callRuntime(llvm::IRBuilder<> &B, llvm::Type *Result,
                            const llvm::Twine &Name,
                            llvm::ArrayRef<llvm::Value *> Arguments = {});

/// Says that the program uses the launch's geometry here.
void callObserver(llvm::IRBuilder<> &B);

/// Runs function passes from within a step that has changed \p F.
void runPasses(llvm::FunctionPassManager &Passes, llvm::Function &F,
               llvm::ModuleAnalysisManager &Analyses);

/// Creates an alloca at the start of the function that \p B is in.
llvm::AllocaInst *createVariable(llvm::IRBuilder<> &B, llvm::Type *Type);
llvm::AllocaInst *createStorage(llvm::IRBuilder<> &B, uint64_t Size);

/// Moves the static allocas to the start of \p F, and returns the place behind
/// them. They stay static if the block is split there.
llvm::BasicBlock::iterator gatherVariables(llvm::Function &F);

/// Creates an internal function that takes \p NumPointers pointers and returns
/// nothing, for the same target as \p Model. Its body is just the return.
llvm::Function &createFunction(llvm::Function &Model, const llvm::Twine &Name,
                               unsigned NumPointers);

/// Runs \p CreateThen in a new block that is entered if \p Condition holds.
void createIf(llvm::IRBuilder<> &B, llvm::Value *Condition,
              llvm::function_ref<void()> CreateThen);

/// Replaces \p Call, and erases it. \p Result may be null if it has no uses.
void replaceCall(llvm::CallBase &Call, llvm::Value *Result = nullptr);

/// Makes all uses of \p Variable but \p Except use \p Address.
void moveVariable(llvm::AllocaInst &Variable, llvm::Value *Address,
                  llvm::User *Except = nullptr);

/// Replaces \p Variable with one in the block's shared memory, and returns
/// that.
llvm::Value *moveToSharedMemory(llvm::AllocaInst &Variable);

/// Returns the size of the variables of \p F that were moved in that way.
uint64_t countSharedBytes(llvm::Function &F);

/// Replaces \p Variable with the memory that the runtime's function \p Allocate
/// returns at the start of the function. Calls \p Release at each return.
void moveToHeap(llvm::AllocaInst &Variable, llvm::StringRef Allocate,
                llvm::StringRef Release, bool MayStay = false);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_RUNTIME_BUILDING_H
