//===- KernelName.cpp - The source behind a kernel's name -----------------===//

#include "common/support/KernelName.h"

#include "llvm/Demangle/Demangle.h"

namespace backhaul {

std::optional<RegionNameTy> RegionNameTy::parse(StringRef Symbol) {
  if (!Symbol.consume_front("__omp_offloading_"))
    return std::nullopt;
  auto [Function, Place] =
      Symbol.split('_').second.split('_').second.rsplit("_l");
  RegionNameTy Name = {Function};
  if (Place.consumeInteger(10, Name.Line) ||
      (Place.consume_front("_") ? Place.getAsInteger(10, Name.Count)
                                : !Place.empty()))
    return std::nullopt;
  return Name;
}

static std::string demangleFunction(StringRef Symbol) {
  std::string Mangled = Symbol.str();
  llvm::ItaniumPartialDemangler Demangler;
  if (!Symbol.starts_with("_Z") || Demangler.partialDemangle(Mangled.c_str()))
    return Mangled;
  std::unique_ptr<char, decltype(&std::free)> Name(
      Demangler.getFunctionName(nullptr, nullptr), std::free);
  return Name ? Name.get() : Mangled;
}

std::string getSourceName(StringRef Symbol) {
  std::optional<RegionNameTy> Region = RegionNameTy::parse(Symbol);
  if (!Region)
    return demangleFunction(Symbol);
  std::string Name =
      formatText("{0}:{1}", demangleFunction(Region->Function), Region->Line);
  return Region->Count ? formatText("{0}#{1}", Name, Region->Count + 1) : Name;
}

} // namespace backhaul
