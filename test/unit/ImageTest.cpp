//===- ImageTest.cpp - Identifying images and reading symbols -------------===//

#include "common/program/Image.h"

#include "test/unit/Testing.h"
#include "test/unit/TinyImage.h"

using namespace backhaul;
using namespace llvm::ELF;

namespace {

struct ImageTest : testing::Test, TinyImageTy {
  Expected<ImageTy> identify() const { return ImageTy::identify(getBytes()); }
  std::string getArchitecture() const {
    return llvm::cantFail(identify()).getArchitecture();
  }
  Expected<ImageSymbolsTy> readSymbols() const {
    return llvm::cantFail(identify()).readSymbols();
  }
};

TEST_F(ImageTest, ReadsTheArchitectureWhereEachVersionHasIt) {
  EXPECT_EQ(getArchitecture(), "sm_90");
  Header.e_flags = 0x06007802;
  EXPECT_EQ(getArchitecture(), "sm_120");
  Header.e_ident[EI_ABIVERSION] = 7;
  Header.e_flags = 0x00500556;
  EXPECT_EQ(getArchitecture(), "sm_86");
  Header.e_machine = EM_X86_64;
  EXPECT_EQ(getArchitecture(), "x86-64");
}

TEST_F(ImageTest, ReadsTheSuffixOfAnArchitecture) {
  Header.e_flags = 0x0600640a;
  EXPECT_EQ(getArchitecture(), "sm_100a");
  Header.e_ident[EI_ABIVERSION] = 7;
  Header.e_flags = 0x005a0d5a;
  EXPECT_EQ(getArchitecture(), "sm_90a");
}

TEST_F(ImageTest, SaysWhatIsWrongWithOtherELFFiles) {
  Header.e_ident[EI_ABIVERSION] = 9;
  EXPECT_FAILURE(identify(), "unknown ABI version 9");
  Header.e_machine = EM_AARCH64;
  EXPECT_FAILURE(identify(), "another architecture (AArch64)");
  Header.e_ident[EI_CLASS] = ELFCLASS32;
  EXPECT_FAILURE(identify(), "not a 64-bit little-endian ELF file");
}

TEST_F(ImageTest, KnowsOtherFormatsByTheirMagic) {
  EXPECT_EQ(llvm::cantFail(ImageTy::identify("BC\xC0\xDE")).getArchitecture(),
            "LLVM bitcode");
  EXPECT_FAILURE(ImageTy::identify("\x10\xFF\x10\xAD"), "clang 16 or 17");
  EXPECT_FAILURE(ImageTy::identify("text"), "format is unknown");
  EXPECT_FAILURE(ImageTy::identify(""), "format is unknown");
  StringRef Bytes("\x50\xED\x55\xBA\1\0\x10\0\1\0\0\0\0\0\0\0x", 17);
  EXPECT_FAILURE(ImageTy::identify(Bytes.drop_back()), "cut short");
  ImageTy Fatbin = llvm::cantFail(ImageTy::identify(Bytes));
  EXPECT_EQ(Fatbin.getKind(), ImageTy::KindTy::Fatbin);
  EXPECT_TRUE(llvm::cantFail(Fatbin.readSymbols()).empty());
}

TEST_F(ImageTest, ReadsTheTargetOfPTX) {
  StringRef Text = "// sm_1\n/* . */ .version 8.0 // sm_2\n.target sm_90a\n";
  EXPECT_EQ(llvm::cantFail(ImageTy::identify(Text)).getArchitecture(),
            "sm_90a PTX");
  EXPECT_FAILURE(ImageTy::identify(".version 8.0\n"), "names no target");
}

TEST_F(ImageTest, RefusesEveryTruncation) {
  for (size_t Size = 0; Size < getBytes().size(); ++Size) {
    // A copy, so that a sanitizer sees any read past the end.
    std::vector<char> Part(getBytes().begin(), getBytes().begin() + Size);
    EXPECT_FAILURE(ImageTy::identify({Part.data(), Size}), "damaged") << Size;
  }
}

TEST_F(ImageTest, RefusesExtentsPastTheEnd) {
  Segment.p_offset = 8;
  Segment.p_filesz = UINT64_MAX;
  EXPECT_FAILURE(identify(), "a segment lies past its end");
  Sections[DataSection].sh_size = UINT64_MAX;
  EXPECT_FAILURE(identify(), "a section lies past its end");
  Header.e_shoff -= 4;
  EXPECT_FAILURE(identify(), "misaligned");
}

TEST_F(ImageTest, ReadsSymbolsAndPrefersGlobalOnes) {
  ImageSymbolsTy Found = llvm::cantFail(readSymbols());
  EXPECT_EQ(Found["value"].Address, DataAddress + 4);
  EXPECT_EQ(Found["value"].Contents, "glob");
  EXPECT_TRUE(Found["zeros"].IsDefined);
  EXPECT_EQ(Found["zeros"].Size, 8U);
  EXPECT_EQ(Found["zeros"].Contents, "");
  ASSERT_TRUE(Found.contains("missing"));
  EXPECT_FALSE(Found["missing"].IsDefined);
}

TEST_F(ImageTest, KeepsContentsInsideTheirSection) {
  Symbols[1].st_size = 4096;
  EXPECT_EQ(llvm::cantFail(readSymbols())["value"].Contents, "glob");
  Symbols[1].st_value = 0;
  EXPECT_EQ(llvm::cantFail(readSymbols())["value"].Contents, "");
}

TEST_F(ImageTest, RefusesDamagedSymbolTables) {
  Symbols[1].st_name = sizeof(Names);
  EXPECT_FAILURE(readSymbols(), "damaged");
  Symbols[1].st_name = 1;
  Sections[SymbolTable].sh_link = Count;
  EXPECT_FAILURE(readSymbols(), "damaged");
}

} // namespace
