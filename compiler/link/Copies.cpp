//===- Copies.cpp - The cost of assembling a whole program ----------------===//
//
// The PTX is read in the layout that LLVM gives it. A mistake here changes only
// how long the link takes.
//
//===----------------------------------------------------------------------===//

#include "compiler/link/Copies.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace backhaul::link {
namespace {

struct PTXFunctionTy {
  bool IsKernel = false;
  uint64_t NumStatements = 0;
  SmallSetVector<const PTXFunctionTy *, 4> Callees;
};

class PTXCallGraphTy {
public:
  explicit PTXCallGraphTy(StringRef PTX) {
    PTXFunctionTy *Current = nullptr;
    for (StringRef Line : split(PTX, '\n')) {
      bool IsKernel = Line.contains(".entry ");
      if (Line.starts_with(".") && (IsKernel || Line.contains(".func "))) {
        Current = &Functions[Line.rsplit(' ').second.split('(').first];
        Current->IsKernel = IsKernel;
      } else if (Line.starts_with(".") && Line.contains('=')) {
        addNamed(Line, AnyPointer);
      } else if (Current && Line.starts_with("\t")) {
        addStatement(Line.ltrim(), *Current);
      }
    }
  }

  uint64_t countOnce() const {
    uint64_t Count = 0;
    for (const auto &Entry : Functions)
      Count += Entry.second.NumStatements;
    return Count;
  }

  uint64_t countForEachKernel() const {
    uint64_t Count = 0;
    for (const auto &Entry : Functions) {
      SetVector<const PTXFunctionTy *> Reached;
      if (Entry.second.IsKernel)
        Reached.insert(&Entry.second);
      for (size_t Index = 0; Index < Reached.size(); ++Index) {
        const PTXFunctionTy &Next = *Reached[Index];
        Count += Next.NumStatements;
        Reached.insert(Next.Callees.begin(), Next.Callees.end());
      }
    }
    return Count;
  }

private:
  void addStatement(StringRef Text, PTXFunctionTy &Function) {
    Function.NumStatements += Text.ends_with(";");
    if (Text.contains(".callprototype"))
      Function.Callees.insert(&AnyPointer);
    else
      addNamed(Text, Text.starts_with("mov.") ? AnyPointer : Function);
  }

  /// A function is always declared before it is named.
  void addNamed(StringRef Text, PTXFunctionTy &Caller) {
    while (!Text.empty()) {
      auto [Word, Rest] = getToken(Text, " \t,;(){}");
      if (auto Found = Functions.find(Word); Found != Functions.end())
        Caller.Callees.insert(&Found->second);
      Text = Rest;
    }
  }

  StringMap<PTXFunctionTy> Functions;
  /// Stands for the target of an indirect call, and calls every function whose
  /// address is taken.
  PTXFunctionTy AnyPointer;
};

} // namespace

bool needsManyCopies(StringRef PTX) {
  // ptxas compiles this many statements in about half a second.
  constexpr uint64_t Negligible = 4000;
  PTXCallGraphTy Graph(PTX);
  return Graph.countForEachKernel() > Graph.countOnce() * 3 / 2 + Negligible;
}

} // namespace backhaul::link
