//===- FuzzTest.cpp - Short, repeatable runs of the fuzzers ---------------===//
//
// Each case leaves its corpus in its working folder. To search for longer, run
// the fuzzer on that corpus by hand.
//
//===----------------------------------------------------------------------===//

#include "reverse-offload/protocol/Channel.h"
#include "test/unit/Testing.h"
#include "test/unit/TinyImage.h"

#include "llvm/Support/Program.h"

#include <filesystem>
#include <fstream>

using namespace backhaul;
using namespace backhaul::reverse;

template <typename T> static void addSeed(const char *Name, const T &Seed) {
  std::filesystem::create_directory("corpus");
  std::ofstream(std::filesystem::path("corpus") / Name)
      .write(reinterpret_cast<const char *>(&Seed), sizeof(Seed));
}

static int fuzz(const char *Name, unsigned Runs) {
  std::string Fuzzer =
      std::filesystem::canonical("/proc/self/exe").replace_filename(Name);
  return llvm::sys::ExecuteAndWait(
      Fuzzer, {Fuzzer, "-seed=1", formatText("-runs={0}", Runs), "-reload=0",
               "-max_len=2048", "corpus"});
}

TEST(FuzzTest, ImageDecoder) {
  addSeed("cubin", TinyImageTy());
  EXPECT_EQ(fuzz("image-fuzzer", 200000), 0);
}

TEST(FuzzTest, RequestDecoder) {
  static constexpr uint64_t Copied =
      ItemTo | ItemFrom | ItemAlways | ItemParameter;
  static constexpr ItemTy Original = {0x2000, 0x2000, 64, Copied};
  static constexpr ItemTy Temporary = {0x3000, 0x3008, 9000, Copied};
  static constexpr ItemTy Attachment = {0x3000, 0x2018, 8, ItemAttach};
  struct {
    CallHeaderTy Header = {0, 1, 4, 10};
    ItemTy Items[4] = {Original,
                       Temporary,
                       Attachment,
                       {0x1000, 0x1000, 8, Copied | ItemInline}};
    CellTy Data = {};
  } InCells;
  struct {
    CallHeaderTy Header = {0, 1, ItemsElsewhere, 2};
    CellTy List = {2 * CellSize, 3};
    ItemTy Items[3] = {Original, Temporary, Attachment};
  } Elsewhere;
  addSeed("in-cells", InCells);
  addSeed("elsewhere", Elsewhere);
  EXPECT_EQ(fuzz("request-fuzzer", 30000), 0);
}
