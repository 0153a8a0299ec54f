//===- StaticVariablesPass.cpp - Register static and hidden variables -----===//
//
// The runtime finds a variable's device copy by name. A static variable gets a
// device name that no other translation unit has, and a host entry with that
// name. A variable with hidden visibility already has a usable device name, and
// lacks only the host's entry.
//
//===----------------------------------------------------------------------===//

#include "compiler/Markers.h"
#include "compiler/MendMarkers.h"
#include "compiler/passes/mends/MendPasses.h"

#include "llvm/Frontend/OpenMP/OMPIRBuilder.h"

using namespace llvm;
using namespace backhaul::plugin;

namespace {

/// Removes the UnitMarker, and returns its numbers. Empty if there is none.
std::vector<uint64_t> takeUnitMarker(Module &M) {
  for (Function &F : M)
    if (auto Unit = numbersInName(UnitMarker, F.getName()); !Unit.empty()) {
      removeFromUsedLists(M, [&](Constant *C) { return C == &F; });
      F.eraseFromParent();
      return Unit;
    }
  return {};
}

/// The variables that this module defines and that both sides have a copy of.
/// Clang lists them as {Kind, Name, Flags, Order} for the device compilation.
SmallVector<GlobalVariable *> findDeviceVariables(Module &M) {
  using Entries = OffloadEntriesInfoManager;
  SmallVector<GlobalVariable *> Variables;
  NamedMDNode *List = M.getNamedMetadata("omp_offload.info");
  if (!List)
    return Variables;
  for (MDNode *Entry : List->operands()) {
    auto Number = [&](unsigned I) {
      return mdconst::extract<ConstantInt>(Entry->getOperand(I))
          ->getZExtValue();
    };
    if (Number(0) !=
            Entries::OffloadEntryInfo::OffloadingEntryInfoDeviceGlobalVar ||
        (Number(2) != Entries::OMPTargetGlobalVarEntryTo &&
         Number(2) != Entries::OMPTargetGlobalVarEntryEnter))
      continue;
    GlobalVariable *Variable =
        M.getNamedGlobal(cast<MDString>(Entry->getOperand(1))->getString());
    if (Variable && !Variable->isDeclarationForLinker())
      Variables.push_back(Variable);
  }
  return Variables;
}

/// Whether \p Variable can be registered. An entry of size zero would be taken
/// for a kernel's. A thread-local variable has no single address, and one in a
/// GPU's shared memory has a copy in each block, none of which the host can
/// reach.
bool hasOneAddress(const GlobalVariable &Variable) {
  constexpr unsigned SharedMemory = 3;
  const DataLayout &Layout = Variable.getParent()->getDataLayout();
  return Layout.getTypeAllocSize(Variable.getValueType()) != 0 &&
         !Variable.isThreadLocal() &&
         Variable.getAddressSpace() != SharedMemory;
}

} // namespace

bool backhaul::plugin::registerStaticVariables(Module &M) {
  std::vector<uint64_t> Unit = takeUnitMarker(M);
  if (Unit.empty())
    return false;
  bool IsDevice = M.getModuleFlag("openmp-device");
  for (GlobalVariable *Variable : findDeviceVariables(M)) {
    if (!hasOneAddress(*Variable))
      continue;
    bool IsStatic = Variable->hasLocalLinkage();
    std::string Name = IsStatic ? nameWithNumbers(Variable->getName(), Unit)
                                : Variable->getName().str();
    if (!IsDevice && (IsStatic || Variable->hasHiddenVisibility())) {
      addOffloadEntry(*Variable, Name);
    } else if (IsDevice && IsStatic) {
      Variable->setName(Name);
      Variable->setLinkage(GlobalValue::ExternalLinkage);
      Variable->setVisibility(GlobalValue::ProtectedVisibility);
    }
  }
  return true;
}
