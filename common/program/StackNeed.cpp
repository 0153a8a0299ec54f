//===- StackNeed.cpp - How much stack a cubin's kernels need --------------===//
//
// A cycle shows in one of two ways:
// - In a cubin from nvlink, the kernel's stack size is marked as unknown, and
//   each function has an attribute with the size of its frame.
// - When ptxas compiles a whole program, it copies the callees into the
//   kernel's section, and states the kernel's own frame as its stack size. Only
//   the unwind tables, which every cubin has, show that this leaves no room for
//   the callees' frames.
//
//===----------------------------------------------------------------------===//

#include "common/program/StackNeed.h"

#include "common/program/CubinAttributes.h"
#include "common/program/Relocations.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Support/DataExtractor.h"

#include <map>
#include <numeric>

using namespace llvm::dwarf;
using llvm::DataExtractor;

namespace backhaul {

using ELFFileTy = llvm::object::ELF64LEFile;

namespace {

/// The sizes of the frames of a kernel, and of the functions that it may call.
struct FramesTy {
  uint32_t Own = 0;
  SmallVector<uint32_t, 0> Callees;
};

} // namespace

/// Returns the size of the frame that the unwind instructions \p Program set
/// up. Stops at an instruction that ptxas does not use in a prologue.
static uint32_t readFrameSize(StringRef Program) {
  DataExtractor Data(Program, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  DataExtractor::Cursor At(0);
  uint32_t Size = 0;
  for (bool IsKnown = true; IsKnown && !Size && At;) {
    switch (Data.getU8(At)) {
    case DW_CFA_def_cfa:
      Data.getULEB128(At);
      Size = Data.getULEB128(At);
      break;
    case DW_CFA_advance_loc4:
      Data.getU32(At);
      break;
    case DW_CFA_offset_extended:
    case DW_CFA_register:
      Data.getULEB128(At);
      [[fallthrough]];
    case DW_CFA_restore_extended:
    case DW_CFA_same_value:
    case DW_CFA_undefined:
      Data.getULEB128(At);
      break;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
      Data.getULEB128(At);
      Data.skip(At, Data.getULEB128(At));
      break;
    default:
      IsKnown = false;
    }
  }
  llvm::consumeError(At.takeError());
  return Size;
}

/// Returns the frames in each function's section, by the index of its symbol.
static std::map<uint32_t, FramesTy> readUnwindTables(const ELFFileTy &File,
                                                     StringRef Bytes) {
  // The entry for a function has four 64-bit fields before its instructions:
  // its length, its common entry, the function's address, and the function's
  // size. The address is an offset from the symbol that a relocation names.
  constexpr uint64_t CommonField = 8, AddressField = 16, Instructions = 32;
  std::map<uint32_t, FramesTy> Frames;
  auto Sections = llvm::cantFail(File.sections());
  for (const auto &Section : Sections) {
    if (Section.sh_info >= Sections.size())
      continue;
    const auto &Target = Sections[Section.sh_info];
    if (llvm::expectedToOptional(File.getSectionName(Target)) != ".debug_frame")
      continue;
    StringRef Table = Bytes.substr(Target.sh_offset, Target.sh_size);
    forEachRelocation(File, Section, [&](uint64_t Offset, uint32_t Symbol) {
      using namespace llvm::support::endian;
      // Relocations also point into other parts of the table. An entry's
      // length follows a marker for 64-bit DWARF.
      StringRef Entry =
          Table.substr(Offset - AddressField - sizeof(DW_LENGTH_DWARF64));
      if (!Entry.consume_front("\xff\xff\xff\xff") ||
          Entry.size() < Instructions ||
          read64le(Entry.data() + CommonField) == DW64_CIE_ID)
        return;
      uint32_t Size = readFrameSize(
          Entry.slice(Instructions, CommonField + read64le(Entry.data())));
      FramesTy &Function = Frames[Symbol];
      if (read64le(Entry.data() + AddressField) == 0)
        Function.Own = Size;
      else if (Size)
        Function.Callees.push_back(Size);
    });
  }
  return Frames;
}

static size_t estimateNeed(FramesTy Frames) {
  // The cubin does not say which functions recur. One level of a recursive task
  // or parallel region is up to three of them, so assume the largest three.
  constexpr size_t NumLevels = 50, FramesPerLevel = 3, MaxLevelSize = 512;
  // The unwind tables leave out up to this much of a frame.
  constexpr size_t Padding = 8;
  // The driver's own functions, such as vprintf, are not in the cubin.
  constexpr size_t ForDriver = KiB;
  auto Sum = [](ArrayRef<uint32_t> Sizes) {
    return std::accumulate(Sizes.begin(), Sizes.end(), Sizes.size() * Padding);
  };
  llvm::sort(Frames.Callees, std::greater());
  size_t Level = Sum(ArrayRef(Frames.Callees).take_front(FramesPerLevel));
  return Frames.Own + Sum(Frames.Callees) + ForDriver +
         NumLevels * std::min(Level, MaxLevelSize);
}

size_t estimateStackNeed(const ImageTy &Image) {
  if (Image.getKind() != ImageTy::KindTy::Cubin)
    return 0;
  ELFFileTy File = llvm::cantFail(ELFFileTy::create(Image.getBytes()));
  auto [FrameSizes, StackSizes, Registers] =
      FunctionFiguresTy(File, Image.getBytes());

  size_t Need = 0;
  std::optional<uint32_t> LargestUnknown;
  std::map<uint32_t, FramesTy> Unwound =
      readUnwindTables(File, Image.getBytes());
  for (auto [Kernel, Stated] : StackSizes) {
    const FramesTy &Frames = Unwound[Kernel];
    if (Stated == FunctionFiguresTy::UnknownStackSize)
      LargestUnknown = std::max(LargestUnknown.value_or(0), FrameSizes[Kernel]);
    else if (llvm::any_of(Frames.Callees, [&, Stated = Stated](size_t Size) {
               return Frames.Own + Size > Stated;
             }))
      Need = std::max(Need, estimateNeed(Frames));
  }
  if (!LargestUnknown)
    return Need;
  FramesTy Linked = {*LargestUnknown, {}};
  for (auto [Function, Size] : FrameSizes)
    if (Size && !StackSizes.contains(Function))
      Linked.Callees.push_back(Size);
  return std::max(Need, estimateNeed(std::move(Linked)));
}

} // namespace backhaul
