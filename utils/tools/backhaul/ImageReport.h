//===- ImageReport.h - Showing what is in a device image --------*- C++ -*-===//

#ifndef BACKHAUL_UTILS_TOOLS_BACKHAUL_IMAGEREPORT_H
#define BACKHAUL_UTILS_TOOLS_BACKHAUL_IMAGEREPORT_H

#include "common/program/Image.h"

namespace backhaul {

/// Prints a row for each kernel. Prints nothing unless \p Image is an ELF file.
void printKernels(const ImageTy &Image);

/// Writes images to files in one folder, each under a name of its own.
class ImageExtractorTy {
public:
  /// Nothing is written if \p Folder is empty.
  explicit ImageExtractorTy(StringRef Folder) : Folder(Folder) {}

  /// Writes \p Bytes, an image from the file \p Origin, and prints its path.
  Error extract(StringRef Origin, StringRef Bytes);

private:
  const StringRef Folder;
  /// How many images have asked for each name.
  llvm::StringMap<unsigned> NameCounts;
};

} // namespace backhaul

#endif // BACKHAUL_UTILS_TOOLS_BACKHAUL_IMAGEREPORT_H
