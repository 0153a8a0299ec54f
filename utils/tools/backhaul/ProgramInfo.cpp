//===- ProgramInfo.cpp - backhaul info PROGRAM ----------------------------===//

#include "api/Plugins.h"
#include "common/program/Program.h"
#include "utils/tools/backhaul/Binary.h"
#include "utils/tools/backhaul/Commands.h"
#include "utils/tools/backhaul/Executable.h"
#include "utils/tools/backhaul/ImageReport.h"
#include "utils/tools/backhaul/Installation.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

namespace backhaul {

namespace {
/// Prints the device images in a program's files, and tracks whether every file
/// with images has at least one that a device can run.
class ImageSurveyTy {
public:
  ImageSurveyTy(const ExecutableTy &Program, const InfoOptionsTy &Options)
      : IsForLLVM16(Program.needs(StockRuntime16)),
        Capability(Options.Capability), Extractor(Options.ExtractTo) {}

  Error printFile(StringRef Path);
  /// Fails, naming \p Program, if some file has no image that fits.
  Error checkAllFit(StringRef Program) const;

  bool FoundImages = false;
  bool FoundKernels = false;
  bool FoundCubinFile = false;
  bool FoundHeaderUse = false;
  /// Whether some file has kernels that only the CPU device can run.
  bool FoundKernelsForCPU = false;

private:
  /// The best device that can run an image, in rising order.
  enum class FitTy : uint8_t { None, CPU, GPU };

  FitTy printImage(StringRef Bytes, const BinaryTy &Binary) const;
  Error checkKind(const ImageTy &Image) const;

  const bool IsForLLVM16;
  const unsigned Capability;
  ImageExtractorTy Extractor;
  bool FoundMisfit = false;
};
} // namespace

/// Like matchDevices(), but for a GPU that need not be in this machine.
static Expected<std::string> matchCapability(const ImageTy &Image,
                                             unsigned Capability) {
  if (Image.getKind() == ImageTy::KindTy::Bitcode || Image.runsOn(Capability))
    return formatText("sm_{0}", Capability);
  return makeError("an sm_{0} GPU cannot run it; rebuild with "
                   "--offload-arch=sm_{0}",
                   Capability);
}

/// Names the devices that can run \p Image, or says why none can.
static Expected<std::string> matchDevices(const ImageTy &Image,
                                          const BinaryTy &Binary) {
  const auto *Plugin = llvm::find_if(getPlugins(), [&](auto *Candidate) {
    return Candidate->isOwnKind(Image);
  });
  if (Plugin == getPlugins().end())
    return makeError("Backhaul was built without the CUDA Toolkit; install "
                     "that and build Backhaul again");
  auto Devices = (*Plugin)->getDevices();
  if (!Devices)
    return Devices.takeError();
  std::vector<std::string> Numbers;
  for (auto [Number, Device] : llvm::enumerate(*Devices))
    if (!llvm::errorToBool(
            checkFit(Image, *Device, "it", Binary.RequiresUnifiedSharedMemory)))
      Numbers.push_back(std::to_string(Number));
  if (Numbers.empty())
    return checkFit(Image, *Devices->front(), "it",
                    Binary.RequiresUnifiedSharedMemory);
  return formatText("{0} device{1} {2}", (*Plugin)->getName(),
                    Numbers.size() > 1 ? "s" : "", llvm::join(Numbers, ", "));
}

/// Fails if \p Image cannot be used, regardless of which devices there are.
Error ImageSurveyTy::checkKind(const ImageTy &Image) const {
  if (IsForLLVM16 && Image.getKind() == ImageTy::KindTy::Host)
    return makeError("LLVM 16 runs it with a plugin of its own");
  if (Image.getKind() != ImageTy::KindTy::Bitcode)
    return readProgramSymbols(Image).takeError();
  if (IsForLLVM16)
    return makeError("the plugin for LLVM 16 has no JIT; rebuild without "
                     "-fopenmp-target-jit");
  return part::JIT.check();
}

/// Prints one line about the image, and then its kernels.
ImageSurveyTy::FitTy ImageSurveyTy::printImage(StringRef Bytes,
                                               const BinaryTy &Binary) const {
  Expected<ImageTy> Image = identifyProgram(Bytes);
  std::string Architecture = Image ? Image->getArchitecture() : "unusable";
  std::string Devices;
  Error Err = Image ? checkKind(*Image) : Image.takeError();
  if (!Err)
    Err = (Capability ? matchCapability(*Image, Capability)
                      : matchDevices(*Image, Binary))
              .moveInto(Devices);
  bool Fits = !Err;
  std::string Reason = llvm::toString(std::move(Err));
  printLine("  {0} image, {1} bytes: {2}", Architecture, Bytes.size(),
            Fits ? "fits " + Devices : "does not fit: " + Reason);
  if (Image)
    printKernels(*Image);
  if (!Fits)
    return FitTy::None;
  return Image->getKind() == ImageTy::KindTy::Host ? FitTy::CPU : FitTy::GPU;
}

Error ImageSurveyTy::printFile(StringRef Path) {
  Expected<BinaryTy> Binary = BinaryTy::read(Path);
  if (!Binary)
    return Binary.takeError();
  FoundHeaderUse |=
      llvm::is_contained(Binary->Imports, "backhaul_register_versioned");
  if (Binary->Images.empty())
    return Error::success();
  printLine("{0}", Path);
  FitTy Best = FitTy::None;
  for (StringRef Bytes : Binary->Images) {
    Best = std::max(Best, printImage(Bytes, *Binary));
    if (Error Err = Extractor.extract(Path, Bytes))
      return Err;
  }
  FoundImages = true;
  FoundKernels |= Binary->HasKernels;
  FoundCubinFile |= Binary->IsCubin;
  FoundKernelsForCPU |= Binary->HasKernels && Best == FitTy::CPU;
  FoundMisfit |= Best == FitTy::None;
  return Error::success();
}

Error ImageSurveyTy::checkAllFit(StringRef Program) const {
  if (!FoundMisfit)
    return Error::success();
  if (Capability)
    return makeError("'{0}' has code that an sm_{1} GPU cannot run", Program,
                     Capability);
  return makeError("'{0}' has code that no device here can run; to check it "
                   "for another machine, name that GPU, as in --arch sm_90",
                   Program);
}

static Error checkImages(const ExecutableTy &Program,
                         const ImageSurveyTy &Survey) {
  if (Survey.FoundKernels) {
    if (Error Err = Survey.checkAllFit(Program.getPath()))
      return Err;
    if (StringRef(std::getenv("OMP_TARGET_OFFLOAD"))
            .trim()
            .equals_insensitive("disabled"))
      return makeError("OMP_TARGET_OFFLOAD=disabled keeps '{0}' on the host",
                       Program.getPath());
    return Error::success();
  }
  bool UsesOffload = Program.needs(part::Offload.File);
  bool LoadsKernels = UsesOffload || Survey.FoundHeaderUse;
  if (!LoadsKernels && Survey.FoundImages)
    return makeError("'{0}' has no kernel, so all its code runs on the host; "
                     "compile each file that has a target region with -fopenmp "
                     "and the offload option, such as --offload-arch=sm_90",
                     Program.getPath());
  if (!LoadsKernels)
    return makeError("'{0}' holds no device image; build it with -fopenmp and "
                     "an option that `backhaul info` shows",
                     Program.getPath());
  if (Error Err = Survey.checkAllFit(Program.getPath()))
    return Err;
  printLine("{0} uses {1}, and loads its own kernels; `backhaul info` shows "
            "the devices that it will find.",
            Program.getPath(), UsesOffload ? "liboffload" : "<backhaul.h>");
  return Error::success();
}

static StringRef describeHowToRun(const ExecutableTy &Program) {
  if (Program.needs(StockRuntime16))
    return "under `backhaul run`, as a plugin of LLVM 16's runtime";
  return Program.findsRuntime() ? "as it is" : "under `backhaul run`";
}

static Error checkProgram(const ExecutableTy &Program,
                          const InfoOptionsTy &Options) {
  ImageSurveyTy Survey(Program, Options);
  for (StringRef File : Program.getFiles())
    if (Error Err = Survey.printFile(File))
      return Err;
  if (Survey.FoundCubinFile)
    return Survey.checkAllFit(Program.getPath());
  if (Error Err = Program.checkCanUseBackhaul())
    return Err;
  if (Error Err = Program.checkMayUseBackhaul())
    return Err;
  if (Error Err = checkImages(Program, Survey))
    return Err;
  if (Error Err = Program.checkFindsOtherLibraries())
    return Err;
  printLine("It runs on Backhaul {0}.", describeHowToRun(Program));
  if (Survey.FoundKernelsForCPU)
    printLine("Its kernels run on the CPU, because it has no image that fits a "
              "GPU here.");
  return Error::success();
}

int describeProgram(StringRef Name, const InfoOptionsTy &Options) {
  // Unlike a command to run, a file to look at may be named without "./".
  bool IsHere = !Name.contains('/') && llvm::sys::fs::is_regular_file(Name);
  Expected<ExecutableTy> Program =
      ExecutableTy::find((IsHere ? "./" : "") + Name.str());
  Error Err = Program ? checkProgram(*Program, Options) : Program.takeError();
  return Err ? fail(std::move(Err), NothingFits) : 0;
}

} // namespace backhaul
