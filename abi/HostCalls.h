//===- HostCalls.h - The C library's calls to the host ----------*- C++ -*-===//
//
// The device's C library has the host do all that needs the operating system.
// Each such call is a call of <backhaul.h>'s kind, for which nobody has to
// register a function: the id comes from the list below, and the payload is a
// HostRequestTy. The server reads and writes strings and buffers through the
// waiting thread, so they may be on its stack or in shared memory.
//
// Users' binaries embed all of this.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_ABI_HOSTCALLS_H
#define BACKHAUL_ABI_HOSTCALLS_H

#include <stdint.h>

namespace backhaul::libc {

/// A change that an existing binary could notice needs a new number. Adding a
/// call at the end of the list does not.
constexpr uint32_t HostCallsVersion = 1;

/// Each comment names the host's function, and lists HostRequestTy::Arguments.
/// A text takes two arguments: its address, and its length without the null.
enum class HostCallTy : uint32_t {
  Exit,       ///< exit: status.
  ExitAtOnce, ///< _Exit: status.
  Print,      ///< fprintf: format, PrintActionTy, earlier output.
  PrintError, ///< perror: text.
  Open,       ///< fopen: path, mode.
  Close,      ///< fclose.
  Flush,      ///< fflush.
  Write,      ///< fwrite: address, number of bytes.
  WriteLine,  ///< puts, to any stream: text.
  Read,       ///< fread: address, number of bytes.
  ReadLine,   ///< fgets: address, capacity. Yields whether it succeeded.
  PutChar,    ///< fputc: character.
  GetChar,    ///< fgetc.
  UngetChar,  ///< ungetc: character.
  Seek,       ///< fseek: offset, origin.
  Tell,       ///< ftell.
  IsAtEnd,    ///< feof.
  HasError,   ///< ferror.
  ClearError, ///< clearerr.
  Remove,     ///< remove: path.
  Rename,     ///< rename: old path, new path.
};
constexpr uint32_t NumHostCalls = static_cast<uint32_t>(HostCallTy::Rename) + 1;

/// Registered functions are numbered from one, so their ids lack this bit.
constexpr uint64_t HostCallBit = uint64_t{1} << 63;

constexpr uint64_t getHostCallId(HostCallTy Call) {
  return HostCallBit | uint64_t{HostCallsVersion} << 32 |
         static_cast<uint32_t>(Call);
}

/// The device's values of stdin, stdout and stderr. Any other FILE * on the
/// device is the host's own pointer, so a stream can pass between the two.
enum StandardStreamTy : uint8_t {
  StandardInput = 1,
  StandardOutput,
  StandardError
};

struct HostRequestTy {
  uint64_t Stream;
  uint64_t Arguments[4];
  /// The host fills this in.
  int64_t Result;
};

/// Bit N of PieceTy::Flags stands for the character at index N.
constexpr char FormatFlagLetters[] = "-+ #0";
enum FormatFlags : uint8_t {
  FormatLeft = 1,
  FormatPlus = 2,
  FormatSpace = 4,
  FormatAlternate = 8,
  FormatZeros = 16,
};

/// A part of a format: plain text, and the conversion that follows it. The
/// device has taken all arguments from the va_list, whose layout the host
/// therefore need not know.
struct PieceTy {
  /// An integer extended to 64 bits, the bits of a double, or an address.
  uint64_t Value;
  int32_t Width;
  /// Negative if there is none. For a string, the number of its characters.
  int32_t Precision;
  uint32_t TextSize;
  /// How many characters of the format the conversion takes.
  uint16_t ConversionSize;
  uint8_t Flags;
  /// The conversion's letter, 'S' for a wide string, or null for text alone.
  char Letter;
};

/// A long format takes several requests. The host collects their output and
/// writes it at once, so that other threads' output cannot get in between.
enum PrintActionTy : uint8_t {
  /// Keeps the output, and leaves a handle to it in the last argument.
  PrintLater,
  PrintNow,
  PrintNothing,
};

/// The payload of HostCallTy::Print, which is cut off after the last piece in
/// use. The result is the length of the output so far, or negative.
struct PrintRequestTy {
  static constexpr uint32_t MaxPieces = 12;

  HostRequestTy Request;
  PieceTy Pieces[MaxPieces];
};

static_assert(sizeof(HostRequestTy) == 48 && sizeof(PieceTy) == 24 &&
              sizeof(PrintRequestTy) == 336);

} // namespace backhaul::libc

#endif // BACKHAUL_ABI_HOSTCALLS_H
