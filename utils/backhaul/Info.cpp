//===- Info.cpp - backhaul info -------------------------------------------===//

#include "utils/backhaul/Commands.h"
#include "utils/backhaul/Plugins.h"
#include "utils/backhaul/Program.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

namespace backhaul {

template <typename... ArgsTy>
static void printLine(const char *Format, const ArgsTy &...Args) {
  llvm::outs() << llvm::formatv(Format, Args...) << '\n';
}

static void printPart(StringRef Name, StringRef Path) {
  printLine("  {0,-22}{1}{2}", Name, Path,
            llvm::sys::fs::exists(Path) ? "" : " (not on this machine)");
}

static void printToolchain() {
  std::string Folder = getLibraryFolder();
  printLine("Backhaul " BACKHAUL_VERSION);
  printPart("runtime", formatText("{0}/{1}", Folder, RuntimeName));
  printPart("clang configuration", Folder + "/backhaul.cfg");
  printPart("clang " LLVM_VERSION_STRING, BACKHAUL_CLANG);
#ifdef BACKHAUL_CUDA_VERSION
  printPart("CUDA " BACKHAUL_CUDA_VERSION, BACKHAUL_CUDA_BIN);
#else
  printLine("  built without the CUDA Toolkit, so for the CPU device alone");
#endif
}

static void printDevices(GenericPluginTy &Plugin) {
  auto Devices = Plugin.getDevices();
  if (!Devices)
    return printLine("\n{0} devices: none\n  {1}", Plugin.getName(),
                     llvm::toString(Devices.takeError()));
  printLine("\n{0} devices: {1}\n  driver: {2}", Plugin.getName(),
            Devices->size(), Plugin.getDriverVersion());
  for (auto [Number, Device] : llvm::enumerate(*Devices)) {
    const DeviceInfoTy &Info = Device->getInfo();
    printLine("  {0}: {1} ({2}), {3} MiB, {4} multiprocessors, {5}unified "
              "shared memory",
              Number, Info.Name, Info.Architecture, Info.MemorySize / MiB,
              Info.NumMultiprocessors, Info.CanAccessHostMemory ? "" : "no ");
    printLine("     compile with -fopenmp {0}", Info.CompilerOption);
  }
}

int describeMachine() {
  printToolchain();
  for (GenericPluginTy *Plugin : getPlugins())
    printDevices(*Plugin);
  return 0;
}

/// Names the devices of \p Plugin that can run \p Image, or says why none can.
static Expected<std::string> matchDevices(const ImageTy &Image,
                                          GenericPluginTy &Plugin) {
  auto Devices = Plugin.getDevices();
  if (!Devices)
    return Devices.takeError();
  std::vector<std::string> Numbers;
  for (auto [Number, Device] : llvm::enumerate(*Devices))
    if (Device->canRun(Image))
      Numbers.push_back(std::to_string(Number));
  if (!Numbers.empty())
    return formatText("{0} device{1} {2}", Plugin.getName(),
                      Numbers.size() > 1 ? "s" : "", llvm::join(Numbers, ", "));
  const DeviceInfoTy &First = Devices->front()->getInfo();
  return makeError("this machine's {0} is {1}; rebuild with {2}", First.Name,
                   First.Architecture, First.CompilerOption);
}

static Expected<std::string> matchDevices(const ImageTy &Image) {
  for (GenericPluginTy *Plugin : getPlugins())
    if (Plugin->isOwnKind(Image))
      return matchDevices(Image, *Plugin);
  return makeError("Backhaul was built without the CUDA Toolkit; install that "
                   "and build Backhaul again");
}

/// Returns whether some device can run the image.
static bool printImage(StringRef Bytes) {
  Expected<ImageTy> Image = ImageTy::identify(Bytes);
  std::string Architecture = Image ? Image->getArchitecture() : "unusable";
  Expected<std::string> Match =
      Image ? matchDevices(*Image) : Image.takeError();
  bool Fits = static_cast<bool>(Match);
  printLine("  {0} image, {1} bytes: {2}", Architecture, Bytes.size(),
            Fits ? "fits " + *Match
                 : "does not fit: " + llvm::toString(Match.takeError()));
  return Fits;
}

namespace {
/// Counts files: each needs one image that fits.
struct TallyTy {
  unsigned WithImages = 0;
  unsigned Fitting = 0;
};
} // namespace

static Error printImagesOf(StringRef Path, TallyTy &Tally) {
  auto File = llvm::MemoryBuffer::getFile(Path);
  if (!File)
    return llvm::createFileError(Path, File.getError());
  Expected<std::vector<StringRef>> Images = findImages((*File)->getBuffer());
  if (!Images)
    return llvm::createFileError(Path, Images.takeError());
  if (Images->empty())
    return Error::success();
  printLine("{0}", Path);
  ++Tally.WithImages;
  Tally.Fitting += llvm::count_if(*Images, printImage) > 0;
  return Error::success();
}

static void printHowToRun(const ProgramTy &Program) {
  std::string Runtime = formatText("{0}/{1}", getLibraryFolder(), RuntimeName);
  bool FindsBackhaul =
      llvm::any_of(Program.getLibraries(), [&](const LibraryTy &Library) {
        return llvm::sys::fs::equivalent(Library.Path, Runtime);
      });
  printLine(FindsBackhaul ? "It runs on Backhaul as it is."
                          : "It runs on Backhaul under `backhaul run`.");
}

static Error checkProgram(const ProgramTy &Program) {
  TallyTy Tally;
  if (Error Err = printImagesOf(Program.getPath(), Tally))
    return Err;
  for (const LibraryTy &Library : Program.getLibraries())
    if (!Library.Path.empty())
      if (Error Err = printImagesOf(Library.Path, Tally))
        return Err;

  if (Error Err = Program.checkCanUseBackhaul())
    return Err;
  if (Tally.WithImages == 0)
    return makeError("'{0}' holds no device image; build it with -fopenmp and "
                     "an option that `backhaul info` shows",
                     Program.getPath());
  if (Tally.Fitting < Tally.WithImages)
    return makeError("'{0}' has code that no device here can run",
                     Program.getPath());
  printHowToRun(Program);
  return Error::success();
}

int describeProgram(StringRef Name) {
  // Unlike a command to run, a file to look at may be named without "./".
  bool IsHere = !Name.contains('/') && llvm::sys::fs::is_regular_file(Name);
  Expected<ProgramTy> Program =
      ProgramTy::find((IsHere ? "./" : "") + Name.str());
  Error Err = Program ? checkProgram(*Program) : Program.takeError();
  return Err ? fail(std::move(Err), NothingFits) : 0;
}

} // namespace backhaul
