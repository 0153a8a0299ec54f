//===- Bitcode.cpp - Checking bitcode's target and producer ---------------===//
//
// Reads the target triple and the producer directly from the bitstream. LLVM's
// own functions for this would link the whole IR library into the runtime.
//
//===----------------------------------------------------------------------===//

#include "common/program/JIT.h"

#include "Toolchains.h"

#include "llvm/Bitcode/LLVMBitCodes.h"
#include "llvm/Bitstream/BitstreamReader.h"

namespace backhaul::jit {

/// Returns the text of the first record with \p Code in the top-level block
/// whose ID is \p Block.
static Expected<std::string> readText(StringRef Bitcode, unsigned Block,
                                      unsigned Code) {
  constexpr unsigned MagicBits = 32;
  llvm::BitstreamCursor Cursor(Bitcode);
  if (Error Err = Cursor.Read(MagicBits).takeError())
    return Err;
  for (bool IsInBlock = false;;) {
    llvm::BitstreamEntry Entry = {};
    if (Error Err = Cursor.advance().moveInto(Entry))
      return Err;
    if (Entry.Kind == llvm::BitstreamEntry::SubBlock) {
      bool Enters = !IsInBlock && Entry.ID == Block;
      IsInBlock |= Enters;
      if (Error Err = Enters ? Cursor.EnterSubBlock(Block) : Cursor.SkipBlock())
        return Err;
      continue;
    }
    if (Entry.Kind != llvm::BitstreamEntry::Record || !IsInBlock)
      return makeError("it names no target or no producer");
    SmallVector<uint64_t, 32> Record;
    Expected<unsigned> Found = Cursor.readRecord(Entry.ID, Record);
    if (!Found)
      return Found.takeError();
    if (*Found == Code)
      return std::string(Record.begin(), Record.end());
  }
}

Error checkBitcode(StringRef Bitcode) {
  using namespace llvm::bitc;
  std::string Triple;
  std::string Producer;
  Error Err =
      readText(Bitcode, MODULE_BLOCK_ID, MODULE_CODE_TRIPLE).moveInto(Triple);
  if (!Err)
    Err = readText(Bitcode, IDENTIFICATION_BLOCK_ID, IDENTIFICATION_CODE_STRING)
              .moveInto(Producer);
  if (Err)
    return prefixError("the JIT image's bitcode is damaged", std::move(Err));
  if (!Triple.starts_with("nvptx64-"))
    return makeError("the JIT image is for {0}, and only those for NVIDIA GPUs "
                     "are supported; build it without -fopenmp-target-jit",
                     Triple);
  // Bitcode from a newer LLVM may parse and yet mean something else.
  unsigned Major = 0;
  if (StringRef Version = Producer; Version.consume_front("LLVM") &&
                                    !Version.consumeInteger(10, Major) &&
                                    Major > JITRelease)
    return makeError("its bitcode is from LLVM {0}, and Backhaul reads up to "
                     "LLVM {1}; build it without -fopenmp-target-jit",
                     Major, JITRelease);
  return Error::success();
}

} // namespace backhaul::jit
