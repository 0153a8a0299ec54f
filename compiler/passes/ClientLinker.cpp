//===- ClientLinker.cpp - Link the device client into device code ---------===//
//
// The client is the bitcode library that makes reverse calls on the device.
// Each module gets internal copies of the client's functions, so a program
// needs no link flags. The client's variables are weak, and so exist once per
// image.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/Passes.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/DebugInfo.h"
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

bool mayBeInClient(const Function &F) {
  return F.isDeclaration() && !F.use_empty() &&
         F.getName().ltrim('_').starts_with("backhaul_");
}

/// The client's bitcode is installed in the same directory as this plugin.
SmallString<128> pathOfClient(const Triple &Target) {
  Dl_info Plugin;
  dladdr(reinterpret_cast<void *>(&pathOfClient), &Plugin);
  SmallString<128> Path = sys::path::parent_path(Plugin.dli_fname);
  sys::path::append(Path, "client-" + Target.getArchName() + ".bc");
  return Path;
}

std::unique_ptr<Module> loadClient(const Module &For, LLVMContext &Context) {
  SmallString<128> Path = pathOfClient(Triple(For.getTargetTriple()));
  SMDiagnostic Problem;
  std::unique_ptr<Module> Client = parseIRFile(Path, Problem, Context);
  if (!Client)
    For.getContext().emitError(
        "reverse offload has no client for this device in '" + Path +
        "': " + Problem.getMessage());
  return Client;
}

/// Makes \p Client match the target and options of \p Host, the module that it
/// is linked into. One client file serves every processor of its architecture
/// and every set of options.
void adaptTo(const Module &Host, Module &Client) {
  Client.setTargetTriple(Host.getTargetTriple());
  Client.setDataLayout(Host.getDataLayout());
  StripDebugInfo(Client);
  for (StringRef Name : {"llvm.module.flags", "llvm.ident"})
    if (NamedMDNode *Node = Client.getNamedMetadata(Name))
      Node->eraseFromParent();
  for (Function &F : Client)
    for (StringRef Name : {"target-cpu", "target-features", "tune-cpu"})
      F.removeFnAttr(Name);
  // The client calls __nvvm_reflect only to choose bulk-copy instructions. If
  // this PTX version lacks them, answer zero so that they are not chosen.
  if (!hasBulkCopyPTX(Host))
    for (CallBase *Question : callsOf(Client, "__nvvm_reflect")) {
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
  // The runtime finds the client's variables by name and initialises them.
  for (GlobalVariable &Variable : M.globals())
    if (Linked.contains(Variable.getName()) && Variable.hasWeakLinkage()) {
      Variable.setExternallyInitialized(true);
      appendToCompilerUsed(M, &Variable);
    }
}

} // namespace

bool backhaul::plugin::linkClient(Module &M) {
  if (!M.getModuleFlag("openmp-device") || none_of(M, mayBeInClient))
    return false;
  // Check in a temporary context whether the client is needed. Merely loading
  // it into the module's context would change the bitcode written for the
  // module.
  LLVMContext Scratch;
  std::unique_ptr<Module> Offered = loadClient(M, Scratch);
  if (!Offered || none_of(M, [&](const Function &F) {
        return mayBeInClient(F) && Offered->getFunction(F.getName());
      }))
    return false;
  std::unique_ptr<Module> Client = loadClient(M, M.getContext());
  if (!Client)
    return false;
  adaptTo(M, *Client);
  // The linker reports its own errors.
  Linker::linkModules(M, std::move(Client), Linker::LinkOnlyNeeded,
                      keepToModule);
  // The call need not be convergent, as the client determines which lanes are
  // active.
  if (Function *Entry = M.getFunction("__backhaul_reverse_call"))
    Entry->setNotConvergent();
  return true;
}
