//===- Bitcode.cpp - Which target bitcode is for --------------------------===//
//
// LLVM's getBitcodeTargetTriple would bring all of the IR into the runtime.
//
//===----------------------------------------------------------------------===//

#include "common/program/JIT.h"

#include "llvm/Bitcode/LLVMBitCodes.h"
#include "llvm/Bitstream/BitstreamReader.h"

namespace backhaul::jit {

using llvm::BitstreamEntry;

static Error enterModule(llvm::BitstreamCursor &Cursor) {
  constexpr unsigned MagicBits = 32;
  if (Error Err = Cursor.Read(MagicBits).takeError())
    return Err;
  while (true) {
    BitstreamEntry Entry = {};
    if (Error Err = Cursor.advance().moveInto(Entry))
      return Err;
    if (Entry.Kind != BitstreamEntry::SubBlock)
      return makeError("it has no module");
    if (Entry.ID == llvm::bitc::MODULE_BLOCK_ID)
      return Cursor.EnterSubBlock(Entry.ID);
    if (Error Err = Cursor.SkipBlock())
      return Err;
  }
}

static Expected<std::string> readTriple(StringRef Bitcode) {
  llvm::BitstreamCursor Cursor(Bitcode);
  if (Error Err = enterModule(Cursor))
    return Err;
  while (true) {
    BitstreamEntry Entry = {};
    if (Error Err = Cursor.advanceSkippingSubblocks().moveInto(Entry))
      return Err;
    if (Entry.Kind != BitstreamEntry::Record)
      return makeError("it names no target");
    SmallVector<uint64_t, 32> Record;
    Expected<unsigned> Code = Cursor.readRecord(Entry.ID, Record);
    if (!Code)
      return Code.takeError();
    if (*Code == llvm::bitc::MODULE_CODE_TRIPLE)
      return std::string(Record.begin(), Record.end());
  }
}

Error checkTarget(StringRef Bitcode) {
  Expected<std::string> Triple = readTriple(Bitcode);
  if (!Triple)
    return makeError("the JIT image's bitcode is damaged: {0}",
                     llvm::toString(Triple.takeError()));
  if (!Triple->starts_with("nvptx64-"))
    return makeError("the JIT image is for {0}, and only those for NVIDIA GPUs "
                     "are supported; build it without -fopenmp-target-jit",
                     *Triple);
  return Error::success();
}

} // namespace backhaul::jit
