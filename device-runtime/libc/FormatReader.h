//===- FormatReader.h - Split a printf format into pieces -------*- C++ -*-===//

#ifndef BACKHAUL_DEVICE_RUNTIME_LIBC_FORMATREADER_H
#define BACKHAUL_DEVICE_RUNTIME_LIBC_FORMATREADER_H

#include "abi/HostCalls.h"
#include "device-runtime/libc/Libc.h"

namespace backhaul::libc {

template <typename T> T *getPointer(uint64_t Address) {
  return reinterpret_cast<T *>(Address); // NOLINT(performance-no-int-to-ptr)
}

/// Walks a format and its arguments, for snprintf on the device and for fprintf
/// on the host alike. A conversion that C does not define becomes plain text.
class FormatReaderTy {
public:
  FormatReaderTy(const char *Format, va_list List) : Next(Format) {
    va_copy(Arguments, List);
  }
  FormatReaderTy(const FormatReaderTy &) = delete;
  ~FormatReaderTy() { va_end(Arguments); }

  /// Where the next piece's text begins.
  const char *getPosition() const { return Next; }
  bool isDone() const { return !*Next || HasFailed; }

  /// Whether a width or precision was beyond an int, or a wide character had no
  /// narrow form. The last piece is then not to be printed.
  bool hasFailed() const { return HasFailed; }

  /// Reads the next piece. A %n yields text alone, and then wantsCount().
  void read(PieceTy &Piece);

  bool wantsCount() const { return CountAddress; }
  /// Gives a %n the number of characters so far.
  void storeCount(int64_t Count) const;

private:
  uint8_t readFlags();
  int32_t readNumber();
  void readLength();
  bool readArgument(PieceTy &Piece);
  uint64_t readInteger(bool IsSigned);
  void readString(PieceTy &Piece);
  void checkWideCharacter(uint32_t C) { HasFailed |= C > 127; }

  const char *Next;
  va_list Arguments;
  /// The size of integer that the last length modifier stands for.
  uint8_t IntegerSize = 0;
  bool HasFailed = false;
  void *CountAddress = nullptr;
};

} // namespace backhaul::libc

#endif // BACKHAUL_DEVICE_RUNTIME_LIBC_FORMATREADER_H
