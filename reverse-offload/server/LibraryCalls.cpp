//===- LibraryCalls.cpp - The host's half of the C library ----------------===//
//
// No stream is locked while the server waits for the device. A call first
// fetches all its data, then uses the stream, and then sends its results.
//
//===----------------------------------------------------------------------===//

#include "reverse-offload/server/LibraryCalls.h"

#include "reverse-offload/server/Call.h"

#include <bit>
#include <cstdio>
#include <cstring>
#include <unistd.h>

namespace backhaul::reverse {

using libc::HostCallTy;
using libc::PieceTy;

namespace {

struct LibraryCallInfoTy {
  const char *Name;
  bool NeedsStream;
};

/// In the order of HostCallTy.
constexpr LibraryCallInfoTy LibraryCalls[] = {
    {"exit", false},  {"_Exit", false}, {"fprintf", true},  {"perror", false},
    {"fopen", false}, {"fclose", true}, {"fflush", false},  {"fwrite", true},
    {"puts", true},   {"fread", true},  {"fgets", true},    {"fputc", true},
    {"fgetc", true},  {"ungetc", true}, {"fseek", true},    {"ftell", true},
    {"feof", true},   {"ferror", true}, {"clearerr", true}, {"remove", false},
    {"rename", false}};
static_assert(std::size(LibraryCalls) == libc::NumHostCalls);

/// What perror prints. A GPU thread has no errno of its own, so this is the
/// latest error of any of them.
std::atomic<int> LatestLibraryError = 0;

FILE *findStream(uint64_t Handle) {
  switch (Handle) {
  case libc::StandardInput:
    return stdin;
  case libc::StandardOutput:
    return stdout;
  case libc::StandardError:
    return stderr;
  default:
    return toPointer<FILE>(Handle);
  }
}

/// Many threads of a kernel may call exit, but glibc's must run only once.
[[noreturn]] void exitOnce(int Status) {
  static std::atomic<bool> HasBegun = false;
  if (!HasBegun.exchange(true))
    std::exit(Status);
  for (;;)
    pause();
}

/// Appends \p Value, converted as \p Piece says. Returns whether that worked.
template <typename T>
bool appendConversion(std::string &Output, const PieceTy &Piece,
                      StringRef Conversion, T Value) {
  std::string Format = "%";
  for (auto [Bit, Flag] : llvm::enumerate(StringRef(libc::FormatFlagLetters)))
    if (Piece.Flags >> Bit & 1)
      Format += Flag;
  Format += "*.*";
  Format += Conversion;
  char *Text = nullptr;
  int Length =
      asprintf(&Text, Format.c_str(), Piece.Width, Piece.Precision, Value);
  if (Length < 0)
    return false;
  Output.append(Text, Length);
  std::free(Text);
  return true;
}

/// As above. \p String holds the device's bytes, if the piece has a string.
Expected<bool> appendPiece(std::string &Output, const PieceTy &Piece,
                           const char *String) {
  StringRef Letter(&Piece.Letter, 1);
  if (Letter == "s")
    return appendConversion(Output, Piece, "s", String);
  if (Letter == "S")
    return appendConversion(Output, Piece, "ls",
                            reinterpret_cast<const wchar_t *>(String));
  if (Letter == "c")
    return appendConversion(Output, Piece, "c", static_cast<int>(Piece.Value));
  if (Letter == "p")
    return appendConversion(Output, Piece, "p", toPointer(Piece.Value));
  if (StringRef("aAeEfFgG").contains(Letter))
    return appendConversion(Output, Piece, Letter,
                            std::bit_cast<double>(Piece.Value));
  if (StringRef("diouxXbB").contains(Letter))
    return appendConversion(Output, Piece, "l" + Letter.str(), Piece.Value);
  return makeDamagedRequestError("it has an unknown conversion");
}

/// One call, from its request to its result.
class LibraryCallTy {
public:
  LibraryCallTy(libc::HostRequestTy &Request, CallerTy &Caller)
      : Arguments(Request.Arguments), Stream(findStream(Request.Stream)),
        Caller(Caller) {}

  Expected<int64_t> run(HostCallTy Call, ArrayRef<PieceTy> Pieces);

private:
  Expected<char *> allocate(uint64_t Size);
  Expected<char *> fetch(uint64_t Address, uint64_t Size);
  Error sendBack(const char *Bytes, size_t Size);

  Expected<int64_t> runWithTexts(HostCallTy Call);
  Expected<int64_t> read();
  Expected<int64_t> readLine();
  Expected<bool> format(std::string &Output, ArrayRef<PieceTy> Pieces);
  Expected<int64_t> print(ArrayRef<PieceTy> Pieces);

  /// Returns \p Result, and notes errno if \p HasFailed.
  static int64_t noteIf(bool HasFailed, int64_t Result) {
    if (HasFailed && errno)
      LatestLibraryError = errno;
    return Result;
  }
  static int64_t noteIfNegative(int64_t Result) {
    return noteIf(Result < 0, Result);
  }

  MutableArrayRef<uint64_t> Arguments;
  FILE *Stream;
  CallerTy &Caller;
  SmallVector<std::unique_ptr<char[]>, 4> Buffers;
};

/// Returns room for \p Size bytes and one more, for as long as the call lasts.
Expected<char *> LibraryCallTy::allocate(uint64_t Size) {
  constexpr uint64_t MaxSize = uint64_t{1} << 40;
  char *Buffer = Size < MaxSize ? new (std::nothrow) char[Size + 1] : nullptr;
  if (!Buffer)
    return makeError("the host has no room for {0} bytes; check the size",
                     Size);
  return Buffers.emplace_back(Buffer).get();
}

/// Returns a copy of the device's bytes, with a null behind them. It is
/// complete once Caller has been flushed.
Expected<char *> LibraryCallTy::fetch(uint64_t Address, uint64_t Size) {
  Expected<char *> Copy = allocate(Size);
  if (!Copy)
    return Copy;
  (*Copy)[Size] = '\0';
  if (Error Err = Caller.read(*Copy, Address, Size))
    return Err;
  return Copy;
}

/// Stores bytes at the address in the first argument.
Error LibraryCallTy::sendBack(const char *Bytes, size_t Size) {
  if (Error Err = Caller.write(Arguments[0], Bytes, Size))
    return Err;
  return Caller.flush();
}

Expected<int64_t> LibraryCallTy::runWithTexts(HostCallTy Call) {
  char *Texts[2] = {};
  for (size_t I = 0; I < std::size(Texts); ++I)
    if (Error Err =
            fetch(Arguments[2 * I], Arguments[2 * I + 1]).moveInto(Texts[I]))
      return Err;
  if (Error Err = Caller.flush())
    return Err;

  size_t Size = Arguments[1];
  switch (Call) {
  case HostCallTy::Open: {
    FILE *Opened = std::fopen(Texts[0], Texts[1]);
    return noteIf(!Opened, toAddress(Opened));
  }
  case HostCallTy::Remove:
    return noteIfNegative(std::remove(Texts[0]));
  case HostCallTy::Rename:
    return noteIfNegative(std::rename(Texts[0], Texts[1]));
  case HostCallTy::PrintError:
    errno = LatestLibraryError;
    std::perror(Texts[0]);
    return 0;
  case HostCallTy::WriteLine:
    return noteIfNegative(std::fprintf(Stream, "%s\n", Texts[0]));
  default:
    size_t Written = std::fwrite(Texts[0], 1, Size, Stream);
    return noteIf(Written < Size, Written);
  }
}

Expected<int64_t> LibraryCallTy::read() {
  Expected<char *> Bytes = allocate(Arguments[1]);
  if (!Bytes)
    return Bytes.takeError();
  size_t Size = std::fread(*Bytes, 1, Arguments[1], Stream);
  noteIf(Size < Arguments[1], Size);
  if (Error Err = sendBack(*Bytes, Size))
    return Err;
  return Size;
}

// A line may hold nulls, and then fgets does not tell how much it has stored.
Expected<int64_t> LibraryCallTy::readLine() {
  std::string Line;
  int Last = 0;
  flockfile(Stream);
  while (Line.size() + 1 < Arguments[1] && Last != '\n' && Last != EOF) {
    Last = getc_unlocked(Stream);
    if (Last != EOF)
      Line += static_cast<char>(Last);
  }
  bool HasFailed = Last == EOF && (Line.empty() || !std::feof(Stream));
  funlockfile(Stream);
  if (HasFailed)
    return noteIf(true, 0);
  if (Error Err = sendBack(Line.c_str(), Line.size() + 1))
    return Err;
  return 1;
}

/// Appends the pieces to \p Output, and returns whether all could be converted.
Expected<bool> LibraryCallTy::format(std::string &Output,
                                     ArrayRef<PieceTy> Pieces) {
  Expected<char *> Format = fetch(Arguments[0], Arguments[1]);
  if (!Format)
    return Format.takeError();
  SmallVector<char *, libc::PrintRequestTy::MaxPieces> Strings(Pieces.size());
  for (auto [Piece, String] : llvm::zip_equal(Pieces, Strings))
    if (Piece.Letter == 's' || Piece.Letter == 'S')
      if (Error Err = fetch(Piece.Value,
                            static_cast<uint64_t>(Piece.Precision) *
                                (Piece.Letter == 's' ? 1 : sizeof(wchar_t)))
                          .moveInto(String))
        return Err;
  if (Error Err = Caller.flush())
    return Err;

  StringRef Rest(*Format, Arguments[1]);
  for (auto [Piece, String] : llvm::zip_equal(Pieces, Strings)) {
    Output += Rest.take_front(Piece.TextSize);
    Rest = Rest.substr(size_t{Piece.TextSize} + Piece.ConversionSize);
    if (Piece.Letter)
      if (Expected<bool> HasWorked = appendPiece(Output, Piece, String);
          !HasWorked || !*HasWorked)
        return HasWorked;
  }
  return Output.size() <= INT32_MAX;
}

Expected<int64_t> LibraryCallTy::print(ArrayRef<PieceTy> Pieces) {
  std::unique_ptr<std::string> Output(
      toPointer<std::string>(std::exchange(Arguments[3], 0)));
  if (Arguments[2] == libc::PrintNothing)
    return -1;
  if (!Output)
    Output = std::make_unique<std::string>();
  Expected<bool> HasWorked = format(*Output, Pieces);
  if (!HasWorked)
    return HasWorked.takeError();
  if (!*HasWorked)
    return noteIfNegative(-1);
  size_t Size = Output->size();
  if (Arguments[2] == libc::PrintLater)
    Arguments[3] = toAddress(Output.release());
  else if (std::fwrite(Output->data(), 1, Size, Stream) < Size)
    return noteIfNegative(-1);
  return Size;
}

Expected<int64_t> LibraryCallTy::run(HostCallTy Call,
                                     ArrayRef<PieceTy> Pieces) {
  errno = 0;
  switch (Call) {
  case HostCallTy::Exit:
    exitOnce(Arguments[0]);
  case HostCallTy::ExitAtOnce:
    std::_Exit(Arguments[0]);
  case HostCallTy::Print:
    return print(Pieces);
  case HostCallTy::PrintError:
  case HostCallTy::Open:
  case HostCallTy::Write:
  case HostCallTy::WriteLine:
  case HostCallTy::Remove:
  case HostCallTy::Rename:
    return runWithTexts(Call);
  case HostCallTy::Read:
    return read();
  case HostCallTy::ReadLine:
    return readLine();
  case HostCallTy::Close:
    return noteIfNegative(std::fclose(Stream));
  case HostCallTy::Flush:
    return noteIfNegative(std::fflush(Stream));
  case HostCallTy::PutChar:
    return noteIfNegative(std::fputc(Arguments[0], Stream));
  case HostCallTy::GetChar:
    return noteIfNegative(std::fgetc(Stream));
  case HostCallTy::UngetChar:
    return std::ungetc(Arguments[0], Stream);
  case HostCallTy::Seek:
    return noteIfNegative(std::fseek(Stream, Arguments[0], Arguments[1]));
  case HostCallTy::Tell:
    return noteIfNegative(std::ftell(Stream));
  case HostCallTy::IsAtEnd:
    return std::feof(Stream);
  case HostCallTy::HasError:
    return std::ferror(Stream);
  case HostCallTy::ClearError:
    std::clearerr(Stream);
    return 0;
  }
  llvm_unreachable("findLibraryCall() yields only calls from the list");
}

} // namespace

Expected<HostCallTy> findLibraryCall(uint64_t Id) {
  auto Call = static_cast<HostCallTy>(static_cast<uint32_t>(Id));
  if (static_cast<uint32_t>(Call) < libc::NumHostCalls &&
      libc::getHostCallId(Call) == Id)
    return Call;
  return makeError("a kernel made call {0} of version {1} of the device's C "
                   "library, which this runtime does not have; run the program "
                   "with the Backhaul that built it, or a newer one",
                   static_cast<uint32_t>(Call), (Id ^ libc::HostCallBit) >> 32);
}

const char *getLibraryCallName(HostCallTy Call) {
  return LibraryCalls[static_cast<uint32_t>(Call)].Name;
}

Error serveLibraryCall(HostCallTy Call, MutableArrayRef<char> Payload,
                       CallerTy &Caller) {
  libc::PrintRequestTy Copy;
  libc::HostRequestTy &Request = Copy.Request;
  if (Payload.size() < sizeof(Request) || Payload.size() > sizeof(Copy))
    return makeDamagedRequestError("its payload has the wrong size");
  std::memcpy(&Copy, Payload.data(), Payload.size());
  if (!Request.Stream && LibraryCalls[static_cast<uint32_t>(Call)].NeedsStream)
    return makeError("the stream is null; check the result of fopen");

  size_t NumPieces = (Payload.size() - sizeof(Request)) / sizeof(PieceTy);
  if (Error Err = LibraryCallTy(Request, Caller)
                      .run(Call, {Copy.Pieces, NumPieces})
                      .moveInto(Request.Result))
    return Err;
  std::memcpy(Payload.data(), &Request, sizeof(Request));
  return Error::success();
}

} // namespace backhaul::reverse
