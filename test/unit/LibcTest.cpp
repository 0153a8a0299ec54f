//===- LibcTest.cpp - The device's C library against glibc ----------------===//

#include "device-runtime/libc/Libc.h"
#include "reverse-offload/server/LibraryCalls.h"
#include "test/unit/Property.h"

#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <random>
#include <thread>

using namespace backhaul;

namespace {

/// Stands in for the driver's heap. Its last block ends with the allocation, so
/// that the address sanitizer sees any read beyond the heap.
struct DriverHeapTy {
  static constexpr size_t BlockSize = 256;
  static constexpr size_t NumBlocks = 8;

  std::vector<char> Bytes = std::vector<char>(BlockSize * NumBlocks);
  std::array<bool, NumBlocks> IsTaken = {};
  /// The block at which the next search starts.
  size_t Next = 0;
};

struct DirectCallerTy final : reverse::CallerTy {
  Error read(void *Host, uintptr_t Device, size_t Size) override {
    std::copy_n(toPointer<char>(Device), Size, static_cast<char *>(Host));
    return Error::success();
  }
  Error write(uintptr_t Device, const void *Host, size_t Size) override {
    return read(toPointer(Device), toAddress(Host), Size);
  }
  Error flush() override { return Error::success(); }
};

Error serveDirectly(uint64_t Id, const void *Payload, size_t Size) {
  Expected<libc::HostCallTy> Call = reverse::findLibraryCall(Id);
  if (!Call)
    return Call.takeError();
  DirectCallerTy Caller;
  return reverse::serveLibraryCall(
      *Call, {static_cast<char *>(const_cast<void *>(Payload)), Size}, Caller);
}

} // namespace

// What the driver and the client provide on a GPU.
void *libc::malloc(size_t Size) {
  auto &Heap = immortal<DriverHeapTy>();
  for (size_t I = 0; I < Heap.NumBlocks && Size <= Heap.BlockSize; ++I)
    if (size_t At = (Heap.Next + I) % Heap.NumBlocks;
        !std::exchange(Heap.IsTaken[At], true))
      return std::memset(&Heap.Bytes[At * Heap.BlockSize], '?', Heap.BlockSize);
  return nullptr;
}
void libc::free(void *Block) {
  auto &Heap = immortal<DriverHeapTy>();
  Heap.IsTaken.at((static_cast<char *>(Block) - Heap.Bytes.data()) /
                  Heap.BlockSize) = false;
}
void libc::fail(const char *, const char *Expectation) {
  throw std::logic_error(Expectation);
}
void libc::__backhaul_function_call(uint64_t Id, const void *Payload,
                                    size_t Size, uint32_t) {
  ASSERT_SUCCESS(serveDirectly(Id, Payload, Size));
}

namespace {

/// A property's cases take many samples each, from a seed that it draws.
struct SamplerTy {
  size_t below(size_t Limit) { return Engine() % Limit; }

  template <typename T> T oneOf(std::initializer_list<T> Choices) {
    return Choices.begin()[below(Choices.size())];
  }

  std::string text(StringRef Alphabet, size_t MaxLength) {
    std::string Text(below(MaxLength + 1), ' ');
    for (char &C : Text)
      C = Alphabet[below(Alphabet.size())];
    return Text;
  }

  uint64_t integer() { return (Engine() >> below(64)) * oneOf({1, -1}); }

  /// Any bits, or a number that tends to round to a tie or to carry.
  double real() {
    double Near = std::pow(10, static_cast<int>(below(24)) - 8);
    return oneOf({1, -1}) *
           oneOf<double>({std::bit_cast<double>(Engine()),
                          std::bit_cast<double>(Engine() >> below(64)),
                          std::ldexp(below(4096), -static_cast<int>(below(14))),
                          Near, std::nextafter(Near, 0), Near * below(1000),
                          oneOf<double>({0, INFINITY, NAN, DBL_MAX, DBL_MIN})});
  }

  std::mt19937_64 Engine{pick(0, UINT32_MAX)};
};

/// A temporary file, as the device sees it and as the host does.
struct TemporaryStreamTy {
  libc::FileTy *onDevice() const {
    return reinterpret_cast<libc::FileTy *>(File.get());
  }

  std::unique_ptr<FILE, int (*)(FILE *)> File{std::tmpfile(), std::fclose};
};

/// Returns the result and the text of the device's fprintf.
template <typename... ArgsTy>
std::pair<int, std::string> printOnHost(const char *Format, ArgsTy... Args) {
  char *Text = nullptr;
  size_t Size = 0;
  FILE *Stream = open_memstream(&Text, &Size);
  int Result =
      libc::fprintf(reinterpret_cast<libc::FileTy *>(Stream), Format, Args...);
  std::fclose(Stream);
  std::pair Both(Result, std::string(Text, Size));
  std::free(Text);
  return Both;
}

/// Checks both snprintf, with room for \p Size bytes, and fprintf.
template <typename... ArgsTy>
void expectGlibcsText(size_t Size, const std::string &Format, ArgsTy... Args) {
  constexpr size_t Room = 2 * KiB;
  std::string Expected(Room, '#'), Actual = Expected;
  auto *Reference = &std::snprintf;
  int Length = Reference(Expected.data(), Size, Format.c_str(), Args...);
  ASSERT_EQ(libc::snprintf(Actual.data(), Size, Format.c_str(), Args...),
            Length)
      << Format << " gives " << Actual.c_str() << " for " << Expected.c_str();
  ASSERT_EQ(Actual, Expected) << Format;
  Reference(Expected.data(), Room, Format.c_str(), Args...);
  ASSERT_EQ(printOnHost(Format.c_str(), Args...),
            std::pair(Length, Expected.substr(0, Length)))
      << Format;
}

RC_GTEST_PROP(LibcTest, FormatsAsGlibcDoes, ()) {
  SamplerTy Sample;
  for (int Round = 0; Round < 50; ++Round) {
    auto Check = [&](StringRef Flags, bool HasPrecision,
                     const std::string &Conversion, auto Value) {
      size_t Size = Sample.oneOf<size_t>({2 * KiB, 2 * KiB, Sample.below(12)});
      std::string Format = Sample.text("ab", 2) + "%" + Sample.text(Flags, 3);
      std::string End = Conversion + Sample.oneOf({"", "%%", " z"});
      int Width = static_cast<int>(Sample.below(60)) - 30;
      int Precision = Sample.below(Sample.oneOf({4, 24, 24, 1100}));
      if (HasPrecision && Sample.below(2))
        return expectGlibcsText(Size, Format + "*.*" + End, Width,
                                Precision - 1, Value);
      Format += Width > 0 ? std::to_string(Width) : "";
      if (HasPrecision && Sample.below(2))
        Format += "." + (Precision ? std::to_string(Precision) : "");
      expectGlibcsText(Size, Format + End, Value);
    };
    std::string Letter = Sample.oneOf({"d", "i", "o", "u", "x", "X"});
    Check("-+ #0", true, Sample.oneOf({"", "h", "hh"}) + Letter,
          static_cast<int>(Sample.integer()));
    Check("-+ #0", true, Sample.oneOf({"l", "ll", "j", "z", "t"}) + Letter,
          Sample.integer());
    Check("-+ #0", true, Sample.oneOf({"f", "F", "e", "E", "a", "A", "lf"}),
          Sample.real());
    // glibc gets %#g wrong where rounding makes it change to an exponent.
    Check("-+ 0", true, Sample.oneOf({"g", "G"}), Sample.real());
    Check("-", true, "s", Sample.text("xyz%", 9).c_str());
    Check("-", true, "ls", L"wide");
    Check("-", false, "c", static_cast<int>(Sample.below(256)));
    Check("-", false, "lc", L'w');
    Check("-", false, "p", toPointer(Sample.integer()));
    RC_ASSERT_FALSE(testing::Test::HasFailure());
  }
}

TEST(LibcTest, FormatsTheRareCases) {
  expectGlibcsText(KiB, "%#g %#g %#.3g %#.0g %#g", 1.0, 0.0, 1e10, 5.0, 1e-4);
  expectGlibcsText(KiB, "%s|%.3s|", static_cast<char *>(nullptr),
                   static_cast<char *>(nullptr));
  expectGlibcsText(KiB, "");
  expectGlibcsText(2 * KiB, "%.1074f", std::nextafter(2 * DBL_MIN, 0));
  const char Unterminated[2] = {'o', 'k'};
  expectGlibcsText(KiB, "%.2s", Unterminated);

  char Text[16];
  EXPECT_EQ(libc::snprintf(Text, sizeof(Text), "%#.2g", 99.9), 7);
  EXPECT_STREQ(Text, "1.0e+02");
  EXPECT_EQ(libc::snprintf(Text, sizeof(Text), "%y %5"), 5);
  EXPECT_STREQ(Text, "%y %5");
  EXPECT_EQ(libc::snprintf(nullptr, 0, "%.*f", INT32_MAX - 2, 1.0), INT32_MAX);
  EXPECT_EQ(libc::snprintf(nullptr, 0, "%.*f", INT32_MAX, 1.0), -1);
  EXPECT_EQ(libc::snprintf(nullptr, 0, "%9999999999d", 1), -1);
  EXPECT_EQ(printOnHost("a%%%%%%%%%%%%%%%%%%%%%%%%%%%ls", L"\u20ac"),
            std::pair(-1, std::string()));
}

TEST(LibcTest, CountsAcrossRequests) {
  std::string Format;
  for (uint32_t I = 0; I < 2 * libc::PrintRequestTy::MaxPieces + 1; ++I)
    Format += "%%";
  Format += "%d%hhn %s%ln";
  for (bool IsOnHost : {false, true}) {
    std::array<char, 2> Small = {'?', '?'};
    long Large = -1;
    char Text[64];
    auto [Length, Output] =
        IsOnHost ? printOnHost(Format.c_str(), 42, Small.data(), "end", &Large)
                 : std::pair<int, std::string>{
                       libc::snprintf(Text, sizeof(Text), Format.c_str(), 42,
                                      Small.data(), "end", &Large),
                       Text};
    EXPECT_EQ(Output, std::string(25, '%') + "42 end");
    EXPECT_EQ(Length, 31);
    EXPECT_EQ(Large, 31);
    EXPECT_EQ(Small, (std::array<char, 2>{27, '?'}));
  }
}

RC_GTEST_PROP(LibcTest, StreamsBehaveAsGlibcs, ()) {
  SamplerTy Sample;
  TemporaryStreamTy Ours, Theirs;
  libc::FileTy *A = Ours.onDevice();
  FILE *B = Theirs.File.get();
  for (int Step = 0; Step < 30; ++Step) {
    // C demands a seek between reading and writing.
    long Offset = -static_cast<long>(Sample.below(20));
    RC_ASSERT(libc::fseek(A, Offset, SEEK_END) == fseek(B, Offset, SEEK_END));
    RC_ASSERT(libc::fseek(A, 0, SEEK_CUR) == fseek(B, 0, SEEK_CUR));
    std::string Text = Sample.text(StringRef("abc\n\0", 5), 16);
    std::string Got(32, '#'), Wanted = Got;
    size_t Size = Sample.below(4), Count = Text.size() / 3;
    switch (Sample.below(5)) {
    case 0:
      RC_ASSERT(libc::fwrite(Text.data(), Size, Count, A) ==
                fwrite(Text.data(), Size, Count, B));
      break;
    case 1:
      RC_ASSERT(libc::fputs(Text.c_str(), A) == fputs(Text.c_str(), B));
      RC_ASSERT(libc::fputc(0x1ff, A) == fputc(0x1ff, B));
      break;
    case 2:
      RC_ASSERT(libc::fread(Got.data(), Size, Count, A) ==
                fread(Wanted.data(), Size, Count, B));
      break;
    case 3:
      RC_ASSERT(!libc::fgets(Got.data(), Count + 2, A) ==
                !fgets(Wanted.data(), Count + 2, B));
      break;
    default:
      RC_ASSERT(libc::ungetc(libc::fgetc(A), A) == ungetc(fgetc(B), B));
    }
    RC_ASSERT(Got == Wanted);
    RC_ASSERT(libc::ftell(A) == ftell(B));
    RC_ASSERT(libc::feof(A) == feof(B));
  }
}

TEST(LibcTest, NamesWhatIsWrongWithACall) {
  using libc::HostCallTy;
  libc::PrintRequestTy Print = {};
  auto Serve = [&](HostCallTy Call, size_t Size = sizeof(Print.Request)) {
    return serveDirectly(libc::getHostCallId(Call), &Print, Size);
  };
  EXPECT_FAILURE(Serve(HostCallTy::Write), "the stream is null");
  EXPECT_FAILURE(Serve(HostCallTy::Flush, 8), "payload has the wrong size");
  EXPECT_FAILURE(Serve(HostCallTy{libc::NumHostCalls}), "does not have");
  EXPECT_FAILURE(reverse::findLibraryCall(libc::HostCallBit | 7ULL << 32),
                 "call 0 of version 7");
  Print.Request = {libc::StandardOutput, {0, UINT64_MAX}, 0};
  EXPECT_FAILURE(Serve(HostCallTy::Write), "the host has no room");
  Print.Request.Arguments[1] = 0;
  Print.Pieces[0].Letter = 'n';
  EXPECT_FAILURE(Serve(HostCallTy::Print, sizeof(Print)), "unknown conversion");
}

RC_GTEST_PROP(LibcTest, StringFunctionsAgreeWithGlibc, ()) {
  SamplerTy Sample;
  auto Sign = [](int Order) { return (Order > 0) - (Order < 0); };
  for (int Round = 0; Round < 20; ++Round) {
    std::string Left = Sample.text("aAb\xff", 8);
    std::string Right = Sample.text("aAb\xff", 3);
    char *A = Left.data(), *B = Right.data();
    size_t N = Sample.below(10);
    size_t Common = std::min(Left.size(), Right.size());
    int C = Sample.oneOf({0, 0x61, 0x162, 0xff, -1});
#define EXPECT_SAME(Call) ASSERT_EQ(libc::Call, ::Call) << A << ", " << B
#define EXPECT_SAME_ORDER(Call) ASSERT_EQ(Sign(libc::Call), Sign(::Call))
#define EXPECT_SAME_COPY(Call)                                                 \
  {                                                                            \
    char To[32] = "ab\0#########";                                             \
    void *Result = ::Call;                                                     \
    std::string Expected(To, sizeof(To));                                      \
    std::memcpy(To, "ab\0#########", 13);                                      \
    ASSERT_EQ(libc::Call, Result);                                             \
    ASSERT_EQ(std::string(To, sizeof(To)), Expected);                          \
  }
    [&] {
      EXPECT_SAME(strlen(A));
      EXPECT_SAME(strnlen(A, N));
      EXPECT_SAME(strchr(A, C));
      EXPECT_SAME(strrchr(A, C));
      EXPECT_SAME(memchr(A, C, Left.size()));
      EXPECT_SAME(memrchr(A, C, Left.size()));
      EXPECT_SAME(strstr(A, B));
      EXPECT_SAME(strspn(A, B));
      EXPECT_SAME(strcspn(A, B));
      EXPECT_SAME(strpbrk(A, B));
      EXPECT_SAME_ORDER(memcmp(A, B, Common));
      EXPECT_SAME_ORDER(strcmp(A, B));
      EXPECT_SAME_ORDER(strncmp(A, B, N));
      EXPECT_SAME_ORDER(strcasecmp(A, B));
      EXPECT_SAME_ORDER(strncasecmp(A, B, N));
      EXPECT_SAME_COPY(strcpy(To, A));
      EXPECT_SAME_COPY(stpcpy(To, A));
      EXPECT_SAME_COPY(strncpy(To, A, N));
      EXPECT_SAME_COPY(stpncpy(To, A, N));
      EXPECT_SAME_COPY(strcat(To, A));
      EXPECT_SAME_COPY(strncat(To, A, N));
      EXPECT_SAME_COPY(memccpy(To, A, C, Left.size()));
    }();
    RC_ASSERT_FALSE(testing::Test::HasFailure());

    char *Copy = libc::strndup(A, N);
    RC_ASSERT(Copy == Left.substr(0, N));
    libc::free(Copy);

    auto Split = [&](auto NextToken) {
      std::string Text = Left;
      std::vector<std::string> Tokens;
      char *Rest = nullptr;
      for (char *Token = NextToken(Text.data(), B, &Rest); Token;
           Token = NextToken(nullptr, B, &Rest))
        Tokens.emplace_back(Token);
      return Tokens;
    };
    RC_ASSERT(Split(libc::strtok_r) == Split(::strtok_r));
  }
}

TEST(LibcTest, ClassifiesEveryCharacterAsGlibcDoes) {
  using FunctionTy = int (*)(int);
  const std::pair<FunctionTy, FunctionTy> Classes[] = {
      {libc::isalnum, isalnum}, {libc::isalpha, isalpha},
      {libc::isblank, isblank}, {libc::iscntrl, iscntrl},
      {libc::isdigit, isdigit}, {libc::isgraph, isgraph},
      {libc::islower, islower}, {libc::isprint, isprint},
      {libc::ispunct, ispunct}, {libc::isspace, isspace},
      {libc::isupper, isupper}, {libc::isxdigit, isxdigit}};
  for (int C = EOF; C <= UINT8_MAX; ++C) {
    for (auto [Ours, Theirs] : Classes)
      EXPECT_EQ(!Ours(C), !Theirs(C)) << C;
    EXPECT_EQ((*libc::__ctype_b_loc())[C], (*__ctype_b_loc())[C]) << C;
    EXPECT_EQ((*libc::__ctype_tolower_loc())[C], tolower(C));
    EXPECT_EQ((*libc::__ctype_toupper_loc())[C], toupper(C));
    EXPECT_EQ(libc::tolower(C), tolower(C));
    EXPECT_EQ(libc::toupper(C), toupper(C));
  }
}

RC_GTEST_PROP(LibcTest, ReadsIntegersAsGlibcDoes, ()) {
  SamplerTy Sample;
  for (int Round = 0; Round < 50; ++Round) {
    std::string Text = Sample.text(" \t+-", 2) +
                       Sample.oneOf({"", "", "0", "0x", "0X"}) +
                       Sample.oneOf<std::string>(
                           {Sample.text("0179", 24), Sample.text("01fFzx ", 18),
                            "922337203685477580" + Sample.text("6789", 1),
                            "1844674407370955161" + Sample.text("456", 1)});
    int Base = Sample.oneOf({0, 0, 2, 8, 10, 10, 16, 36});
    char *Ours = nullptr, *Theirs = nullptr;
    RC_ASSERT(libc::strtol(Text.c_str(), &Ours, Base) ==
              strtol(Text.c_str(), &Theirs, Base));
    RC_ASSERT(Ours == Theirs);
    RC_ASSERT(libc::strtoul(Text.c_str(), nullptr, Base) ==
              strtoul(Text.c_str(), nullptr, Base));
  }
}

TEST(LibcTest, ReadsBinaryPrefixesOnlyInC23) {
  EXPECT_EQ(libc::strtol("0b101", nullptr, 0), 0);
  EXPECT_EQ(libc::__isoc23_strtol("0b101", nullptr, 0), 5);
}

RC_GTEST_PROP(LibcTest, ReallocKeepsTheBytesWhereverTheBlocksLie, ()) {
  auto &Heap = immortal<DriverHeapTy>();
  Heap.Next = pick(0, Heap.NumBlocks - 1);
  std::string Model(pickSize(8), '\0');
  auto *Block = static_cast<char *>(libc::calloc(Model.size(), 1));
  for (char Letter : {'a', 'b', 'c', 'd'}) {
    RC_ASSERT(std::string(Block, Model.size()) == Model);
    size_t Size = pickSize(8);
    Heap.Next = pick(0, Heap.NumBlocks - 1);
    Block = static_cast<char *>(libc::realloc(Block, Size));
    std::fill(Block + std::min(Size, Model.size()), Block + Size, Letter);
    Model.resize(Size, Letter);
  }
  RC_ASSERT(!libc::realloc(Block, Heap.BlockSize + 1));
  RC_ASSERT(std::string(Block, Model.size()) == Model);
  RC_ASSERT(!libc::calloc(SIZE_MAX / 2 + 2, 2));
  RC_ASSERT(!libc::realloc(Block, 0));
  RC_ASSERT(llvm::count(Heap.IsTaken, true) == 0);
}

TEST(LibcTest, ConstructsStaticsOnceAndDestroysThemInReverse) {
  static std::vector<int> Destroyed;
  Destroyed.clear();
  std::array<uint32_t, 3> Guards = {};
  std::array<int, 3> Objects = {};
  auto UseAll = [&] {
    for (int I = 0; I < 3; ++I) {
      if (libc::__cxa_guard_acquire(&Guards[I])) {
        std::this_thread::yield();
        Objects[I] += I + 1;
        libc::__cxa_atexit(
            [](void *Object) {
              Destroyed.push_back(*static_cast<int *>(Object));
            },
            &Objects[I], nullptr);
        libc::__cxa_guard_release(&Guards[I]);
      }
      EXPECT_EQ(Objects[I], I + 1);
    }
  };
  std::vector<std::jthread> Threads(8);
  for (std::jthread &Thread : Threads)
    Thread = std::jthread(UseAll);
  Threads.clear();
  libc::__backhaul_libc_finalize();
  EXPECT_EQ(Destroyed, std::vector({3, 2, 1}));
}

} // namespace
