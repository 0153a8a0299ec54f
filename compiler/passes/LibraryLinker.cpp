//===- LibraryLinker.cpp - Link bitcode libraries into device code --------===//
//
// The device runtime, its C library and the client that makes reverse calls are
// bitcode files. Each module gets internal copies of the functions that it
// uses, so a program needs no link flags. The libraries' variables are weak,
// and so exist once per image.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/Passes.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <dlfcn.h>

using namespace llvm;
using namespace backhaul::plugin;

namespace {

bool isNeeded(const GlobalValue &Global) {
  return Global.isDeclaration() && !Global.use_empty();
}

/// The libraries are installed in the same directory as this plugin.
std::unique_ptr<Module> loadLibrary(StringRef Name, const Module &For,
                                    LLVMContext &Context) {
  Dl_info Plugin;
  dladdr(reinterpret_cast<void *>(&loadLibrary), &Plugin);
  SmallString<128> Path = sys::path::parent_path(Plugin.dli_fname);
  sys::path::append(Path, Name + ".bc");
  SMDiagnostic Problem;
  std::unique_ptr<Module> Library = getLazyIRFileModule(Path, Problem, Context);
  if (!Library)
    For.getContext().emitError("Backhaul cannot read its device code in '" +
                               Path + "': " + Problem.getMessage());
  return Library;
}

/// Makes \p Library match the target and options of \p Host, the module that it
/// is linked into. One library file serves every processor of its architecture
/// and every set of options.
void adaptTo(const Module &Host, Module &Library) {
  cantFail(Library.materializeMetadata());
  Library.setTargetTriple(Host.getTargetTriple());
  Library.setDataLayout(Host.getDataLayout());
  for (StringRef Name : {"llvm.module.flags", "llvm.ident"})
    if (NamedMDNode *Node = Library.getNamedMetadata(Name))
      Node->eraseFromParent();
  for (Function &F : Library)
    for (StringRef Name : {"target-cpu", "target-features", "tune-cpu"})
      F.removeFnAttr(Name);
  // The client calls __nvvm_reflect only to choose bulk-copy instructions. If
  // this PTX version lacks them, answer zero so that they are not chosen.
  if (hasBulkCopyPTX(Host) || !Library.getFunction("__nvvm_reflect"))
    return;
  cantFail(Library.materializeAll());
  for (CallBase *Question : callsOf(Library, "__nvvm_reflect")) {
    Question->replaceAllUsesWith(Constant::getNullValue(Question->getType()));
    Question->eraseFromParent();
  }
}

void keepToModule(Module &M, const StringSet<> &Linked) {
  for (Function &F : M)
    if (Linked.contains(F.getName()) && !F.isDeclaration()) {
      F.setLinkage(GlobalValue::InternalLinkage);
      F.setComdat(nullptr);
    }
  for (GlobalVariable &Variable : M.globals()) {
    if (!Linked.contains(Variable.getName()) || !Variable.hasWeakLinkage())
      continue;
    // The host finds the protected variables by name and initialises them. The
    // others may go if they turn out to be unused.
    if (Variable.hasProtectedVisibility() &&
        !isa<UndefValue>(Variable.getInitializer())) {
      Variable.setExternallyInitialized(true);
      appendToCompilerUsed(M, &Variable);
    } else {
      Variable.setLinkage(GlobalValue::LinkOnceAnyLinkage);
    }
  }
}

} // namespace

bool backhaul::plugin::linkLibrary(Module &M, StringRef Name) {
  // Check in a temporary context whether the library is needed. Merely loading
  // it into the module's context would change the bitcode written for the
  // module.
  LLVMContext Scratch;
  std::unique_ptr<Module> Offered = loadLibrary(Name, M, Scratch);
  if (!Offered || none_of(M.global_values(), [&](const GlobalValue &Global) {
        GlobalValue *Offer = isNeeded(Global)
                                 ? Offered->getNamedValue(Global.getName())
                                 : nullptr;
        return Offer && !Offer->isDeclaration();
      }))
    return false;
  std::unique_ptr<Module> Library = loadLibrary(Name, M, M.getContext());
  if (!Library)
    return false;
  // A declaration that lowering has left unused would link its function in.
  for (Function &F : make_early_inc_range(M))
    if (F.isDeclaration() && F.use_empty())
      F.eraseFromParent();
  adaptTo(M, *Library);
  // The linker reports its own errors.
  Linker::linkModules(M, std::move(Library), Linker::LinkOnlyNeeded,
                      keepToModule);
  return true;
}

bool backhaul::plugin::linkClient(Module &M) {
  auto MayBeInClient = [](const Function &F) {
    return isNeeded(F) && F.getName().ltrim('_').starts_with("backhaul_");
  };
  if (!M.getModuleFlag("openmp-device") || none_of(M, MayBeInClient) ||
      !linkLibrary(
          M, ("client-" + Triple(M.getTargetTriple()).getArchName()).str()))
    return false;
  // The call need not be convergent, as the client determines which lanes are
  // active.
  if (Function *Entry = M.getFunction("__backhaul_reverse_call"))
    Entry->setNotConvergent();
  return true;
}
