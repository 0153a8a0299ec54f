//===- Runtimes.cpp - Objects of two device runtimes in one link ----------===//
//
// Plain clang and Backhaul 0.2 compile for LLVM's device runtime. Each runtime
// keeps its state in variables that only its own kernels initialize, so a
// function that uses OpenMP gives wrong answers in a kernel of the other one.
// Objects of both kinds can still share an image, unless
//
// 1. a function of one runtime can reach the other's state;
// 2. a function that uses its runtime's state has its address taken, because
//    any kernel might then call it; or
// 3. an LTO object leaves calls for LLVM's runtime library to resolve. That
//    library would be merged into one module with Backhaul's code.
//
//===----------------------------------------------------------------------===//

#include "compiler/link/Runtimes.h"

#include "abi/KernelDescriptor.h"
#include "compiler/link/Symbols.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace backhaul::link {
namespace {

/// Neither means that nothing in the object depends on a runtime.
enum class RuntimeTy : uint8_t { Neither, LLVM, Backhaul };

/// Whether LLVM's runtime library defines \p Name.
bool isLLVMEntryPoint(StringRef Name) {
  constexpr StringLiteral Prefixes[] = {
      "__kmpc_", "omp_", "ompx_", "llvm_omp_", "__llvm_omp_", "__assert_fail"};
  return any_of(Prefixes, [&](StringRef P) { return Name.starts_with(P); });
}

/// The reverse-offload client's channel serves both runtimes.
bool isBackhaulState(const SymbolTy &Symbol) {
  StringRef Name = Symbol.Name;
  return !Symbol.IsFunction && !Symbol.IsLocal &&
         (Name.ends_with(DescriptorSuffix) ||
          (Name.starts_with("__backhaul_") && Name != "__backhaul_channel"));
}

/// Whether \p Symbol shows that clang has linked LLVM's runtime into a cubin.
bool isFromLLVMRuntime(const SymbolTy &Symbol) {
  StringRef Name = Symbol.Name;
  return Name == "__omp_rtl_device_memory_pool" || Name == "IsSPMDMode" ||
         Name.starts_with("_ZN4ompx") || Name.ends_with("_kernel_environment");
}

/// Whether clang or a runtime made this function, and so passes its address
/// only to that runtime.
bool isGenerated(StringRef Name) {
  return Name.contains("_omp") || Name.contains(".omp") ||
         Name.contains("backhaul");
}

struct InputTy {
  const DeviceObjectTy *Object;
  SymbolTableTy Table;
  RuntimeTy Runtime = RuntimeTy::Neither;
};

RuntimeTy runtimeOf(const InputTy &Input) {
  const std::vector<SymbolTy> &Symbols = Input.Table.Symbols;
  if (Input.Table.HasRuntimeFlag || any_of(Symbols, isBackhaulState))
    return RuntimeTy::Backhaul;
  if (Input.Object->isBitcode() || any_of(Symbols, isFromLLVMRuntime))
    return RuntimeTy::LLVM;
  return RuntimeTy::Neither;
}

/// The symbols of all GPU objects of a link.
class SymbolGraphTy {
public:
  struct NodeTy {
    const SymbolTy &symbol() const { return Input->Table.Symbols[Index]; }
    std::string name() const { return demangle(symbol().Name); }
    StringRef objectName() const { return Input->Object->Name; }

    const InputTy *Input;
    unsigned Index;
  };

  /// A function, and a function that it can reach which uses some state.
  struct PathTy {
    NodeTy From, To;
  };

  explicit SymbolGraphTy(ArrayRef<InputTy> Inputs) : Inputs(Inputs) {
    for (const InputTy &Input : Inputs)
      for (auto [Index, Symbol] : enumerate(Input.Table.Symbols))
        if (Symbol.IsDefined && !Symbol.IsLocal)
          Definitions[Symbol.Name].push_back({&Input, unsigned(Index)});
  }

  /// Finds a call in LTO code that only LLVM's runtime library can resolve.
  std::optional<NodeTy> findLibraryCall() const {
    for (const InputTy &Input : Inputs)
      if (Input.Runtime == RuntimeTy::LLVM && Input.Object->isBitcode())
        for (auto [Index, Symbol] : enumerate(Input.Table.Symbols))
          if (!Symbol.IsDefined && isLLVMEntryPoint(Symbol.Name) &&
              !Definitions.contains(Symbol.Name))
            return NodeTy{&Input, unsigned(Index)};
    return std::nullopt;
  }

  /// Finds a function that \p IsStart selects and that can reach the state of
  /// \p Runtime.
  std::optional<PathTy> findPathToState(function_ref<bool(NodeTy)> IsStart,
                                        RuntimeTy Runtime) const {
    std::vector<PathTy> Work;
    DenseSet<const SymbolTy *> Seen;
    auto Visit = [&](NodeTy From, NodeTy To) {
      if (Seen.insert(&To.symbol()).second)
        Work.push_back({From, To});
    };
    for (const InputTy &Input : Inputs)
      for (auto [Index, Symbol] : enumerate(Input.Table.Symbols))
        if (NodeTy Node{&Input, unsigned(Index)};
            Symbol.IsFunction && IsStart(Node))
          Visit(Node, Node);
    for (size_t Next = 0; Next < Work.size(); ++Next) {
      auto [From, To] = Work[Next];
      if (To.Input->Runtime == Runtime && usesState(To))
        return Work[Next];
      for (unsigned Used : To.symbol().Uses)
        Visit(From, {To.Input, Used});
      // The linker may choose any definition of a weak symbol.
      if (!To.symbol().IsLocal)
        for (NodeTy Definition : Definitions.lookup(To.symbol().Name))
          Visit(From, Definition);
    }
    return std::nullopt;
  }

private:
  /// Whether \p Node itself depends on its object's runtime.
  bool usesState(NodeTy Node) const {
    bool IsBackhaul = Node.Input->Runtime == RuntimeTy::Backhaul;
    if (IsBackhaul && Node.symbol().IsDefined &&
        Definitions.contains(Node.symbol().Name + DescriptorSuffix))
      return true;
    // Without LTO, clang gives each object its own copy of LLVM's state, and
    // may fold omp_get_thread_num() to zero. That leaves no trace in the cubin,
    // but the host's version of the code still has the call.
    const DeviceObjectTy &Object = *Node.Input->Object;
    if (!IsBackhaul && !Object.isBitcode() && Object.HostUsesOpenMP &&
        Node.symbol().IsFunction && Node.symbol().IsDefined)
      return true;
    return any_of(Node.symbol().Uses, [&](unsigned Index) {
      const SymbolTy &Used = Node.Input->Table.Symbols[Index];
      // LLVM's state has many names, but most of it is in shared memory.
      return IsBackhaul ? isBackhaulState(Used)
                        : Used.IsShared || isFromLLVMRuntime(Used);
    });
  }

  ArrayRef<InputTy> Inputs;
  StringMap<SmallVector<NodeTy, 1>> Definitions;
};

Error refuse(StringRef OldObject, const Twine &Reason) {
  return createStringError(
      "'" + OldObject + "' was compiled for LLVM's device runtime, and " +
      "cannot be linked with code for Backhaul's: " + Reason +
      ". Compile it again with this version of Backhaul");
}

Error checkMixture(ArrayRef<InputTy> Inputs) {
  using NodeTy = SymbolGraphTy::NodeTy;
  SymbolGraphTy Graph(Inputs);
  if (auto Call = Graph.findLibraryCall())
    return refuse(Call->objectName(), "it calls " + Call->name());

  auto Describe = [](NodeTy Node) {
    return (Node.name() + " in '" + Node.objectName() + "'").str();
  };
  for (auto [Own, Other] : {std::pair(RuntimeTy::Backhaul, RuntimeTy::LLVM),
                            std::pair(RuntimeTy::LLVM, RuntimeTy::Backhaul)})
    if (auto Path = Graph.findPathToState(
            [&](NodeTy Node) {
              return Node.Input->Runtime == Own && Node.symbol().IsDefined;
            },
            Other))
      return refuse(
          (Own == RuntimeTy::LLVM ? Path->From : Path->To).objectName(),
          Describe(Path->From) + " can reach " + Describe(Path->To) +
              ", which may use OpenMP");

  for (auto [Own, Other] : {std::pair(RuntimeTy::LLVM, RuntimeTy::Backhaul),
                            std::pair(RuntimeTy::Backhaul, RuntimeTy::LLVM)}) {
    const InputTy *Caller = find_if(Inputs, [&](const InputTy &Input) {
      return Input.Runtime == Other &&
             any_of(Input.Table.Symbols, [](const SymbolTy &Symbol) {
               return StringRef(Symbol.Name).starts_with("__omp_offloading_");
             });
    });
    if (Caller == Inputs.end())
      continue;
    if (auto Path = Graph.findPathToState(
            [](NodeTy Node) {
              return Node.symbol().IsAddressTaken &&
                     !isGenerated(Node.symbol().Name);
            },
            Own))
      return refuse(
          Own == RuntimeTy::LLVM ? Path->To.objectName() : Caller->Object->Name,
          Describe(Path->From) + " may use OpenMP, and the kernels of '" +
              Caller->Object->Name + "' might call it through a pointer");
  }
  return Error::success();
}

Expected<std::vector<InputTy>> readInputs(ArrayRef<DeviceObjectTy> Objects,
                                          bool WithUses) {
  std::vector<InputTy> Inputs;
  for (const DeviceObjectTy &Object : Objects) {
    if (!Object.isForNVPTX())
      continue;
    Expected<SymbolTableTy> Table = readSymbols(Object, WithUses);
    if (!Table)
      return Table.takeError();
    InputTy &Input = Inputs.emplace_back(InputTy{&Object, std::move(*Table)});
    Input.Runtime = runtimeOf(Input);
  }
  return Inputs;
}

} // namespace

Expected<bool> checkRuntimes(ArrayRef<DeviceObjectTy> Objects) {
  auto Inputs = readInputs(Objects, /*WithUses=*/false);
  if (!Inputs)
    return Inputs.takeError();
  auto Has = [&](RuntimeTy Runtime) {
    return any_of(*Inputs,
                  [&](const InputTy &I) { return I.Runtime == Runtime; });
  };
  if (!Has(RuntimeTy::LLVM))
    return false;
  if (!Has(RuntimeTy::Backhaul))
    return SymbolGraphTy(*Inputs).findLibraryCall().has_value();
  Inputs = readInputs(Objects, /*WithUses=*/true);
  if (!Inputs)
    return Inputs.takeError();
  if (Error Err = checkMixture(*Inputs))
    return Err;
  return false;
}

} // namespace backhaul::link
