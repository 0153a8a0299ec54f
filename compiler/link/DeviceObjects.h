//===- DeviceObjects.h - The device code in a link's inputs -----*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_LINK_DEVICEOBJECTS_H
#define BACKHAUL_COMPILER_LINK_DEVICEOBJECTS_H

#include "compiler/link/Tools.h"

#include "llvm/Object/OffloadBinary.h"

namespace backhaul::link {

/// The code for one device that one host object carries.
struct DeviceObjectTy {
  llvm::StringRef triple() const { return File.getBinary()->getTriple(); }
  llvm::StringRef architecture() const { return File.getBinary()->getArch(); }
  llvm::StringRef image() const { return File.getBinary()->getImage(); }
  bool isForNVPTX() const { return triple().starts_with("nvptx"); }
  bool isBitcode() const {
    return File.getBinary()->getImageKind() == llvm::object::IMG_Bitcode;
  }

  /// The host object, as "main.o" or "libsolver.a(step.o)".
  std::string Name;
  /// Whether it is in an archive that is not linked whole.
  bool IsOptional;
  /// Whether the host's code in the same object calls the OpenMP runtime.
  bool HostUsesOpenMP;
  llvm::object::OffloadFile File;
};

/// Reads the objects and static libraries that a linker's arguments name,
/// except for LLVM's device runtime. A file that cannot be read is left for the
/// linker to report.
std::vector<DeviceObjectTy> findDeviceObjects(const ArgumentsTy &Arguments);

} // namespace backhaul::link

#endif // BACKHAUL_COMPILER_LINK_DEVICEOBJECTS_H
