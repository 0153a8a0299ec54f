//===- Streams.cpp - Streams, files and exit, through the host ------------===//
//
// The device buffers nothing. Each call waits for the host's function, so a
// thread's output keeps its order, and shares the host's buffers.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/libc/FormatReader.h"

namespace backhaul::libc {

static uint64_t toWord(const void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer);
}

static void sendRequest(HostCallTy Call, HostRequestTy &Request, size_t Size) {
  __backhaul_function_call(getHostCallId(Call), &Request, Size,
                           /*IsPost=*/false);
}

[[gnu::noinline, gnu::cold]] static int64_t
callHost(HostCallTy Call, FileTy *Stream, uint64_t A = 0, uint64_t B = 0,
         uint64_t C = 0, uint64_t D = 0) {
  limitRegisters();
  HostRequestTy Request = {toWord(Stream), {A, B, C, D}, 0};
  sendRequest(Call, Request, sizeof(Request));
  return Request.Result;
}

static int64_t callWithTexts(HostCallTy Call, const char *First,
                             const char *Second = "") {
  return callHost(Call, nullptr, toWord(First), strlen(First), toWord(Second),
                  strlen(Second));
}

/// Does the work of fread and fwrite.
static size_t transferItems(HostCallTy Call, const void *Items, size_t Size,
                            size_t Count, FileTy *Stream) {
  size_t Total = 0;
  if (__builtin_mul_overflow(Size, Count, &Total) || !Total)
    return 0;
  return callHost(Call, Stream, toWord(Items), Total) / Size;
}

// NOLINTBEGIN(readability-identifier-naming)
BACKHAUL_C_LINKAGE {

  // These are FILE pointers to the program. As integers, they need no code to
  // initialise them.
  [[gnu::weak]] uintptr_t stdin = StandardInput;
  [[gnu::weak]] uintptr_t stdout = StandardOutput;
  [[gnu::weak]] uintptr_t stderr = StandardError;

  [[gnu::noinline, gnu::cold]] int vfprintf(FileTy * Stream, const char *Format,
                                            va_list Arguments) {
    limitRegisters();
    FormatReaderTy Reader(Format, Arguments);
    PrintRequestTy Print;
    HostRequestTy &Request = Print.Request;
    Request = {toWord(Stream), {}, 0};
    do {
      const char *Text = Reader.getPosition();
      uint32_t NumPieces = 0;
      // A %n ends a request, as only the host knows the length of the output.
      do
        Reader.read(Print.Pieces[NumPieces++]);
      while (NumPieces < PrintRequestTy::MaxPieces && !Reader.isDone() &&
             !Reader.wantsCount());

      Request.Arguments[0] = toWord(Text);
      Request.Arguments[1] = Reader.getPosition() - Text;
      Request.Arguments[2] = Reader.hasFailed() ? PrintNothing
                             : Reader.isDone()  ? PrintNow
                                                : PrintLater;
      sendRequest(HostCallTy::Print, Request,
                  sizeof(Request) + NumPieces * sizeof(PieceTy));
      if (Reader.wantsCount())
        Reader.storeCount(Request.Result);
    } while (!Reader.isDone() && Request.Result >= 0);
    return Request.Result;
  }

  int fprintf(FileTy * Stream, const char *Format, ...) {
    BACKHAUL_FORWARD_ARGUMENTS(vfprintf, Stream, Format);
  }

  int __backhaul_libc_vprintf(const char *Format, va_list Arguments) {
    return vfprintf(getPointer<FileTy>(stdout), Format, Arguments);
  }

  int puts(const char *Text) {
    return callHost(HostCallTy::WriteLine, getPointer<FileTy>(stdout),
                    toWord(Text), strlen(Text));
  }

  int fputs(const char *Text, FileTy *Stream) {
    size_t Length = strlen(Text);
    return fwrite(Text, 1, Length, Stream) == Length ? 1 : -1;
  }

  void perror(const char *Prefix) {
    callWithTexts(HostCallTy::PrintError, Prefix ? Prefix : "");
  }

  int fputc(int C, FileTy *Stream) {
    return callHost(HostCallTy::PutChar, Stream, C);
  }
  int putc(int C, FileTy *Stream) { return fputc(C, Stream); }
  int putchar(int C) { return fputc(C, getPointer<FileTy>(stdout)); }

  int fgetc(FileTy * Stream) { return callHost(HostCallTy::GetChar, Stream); }
  int getc(FileTy * Stream) { return fgetc(Stream); }
  int getchar() { return fgetc(getPointer<FileTy>(stdin)); }

  int ungetc(int C, FileTy *Stream) {
    return callHost(HostCallTy::UngetChar, Stream, C);
  }

  char *fgets(char *Line, int Capacity, FileTy *Stream) {
    return Capacity > 0 && callHost(HostCallTy::ReadLine, Stream, toWord(Line),
                                    Capacity)
               ? Line
               : nullptr;
  }

  size_t fread(void *Items, size_t Size, size_t Count, FileTy *Stream) {
    return transferItems(HostCallTy::Read, Items, Size, Count, Stream);
  }

  size_t fwrite(const void *Items, size_t Size, size_t Count, FileTy *Stream) {
    return transferItems(HostCallTy::Write, Items, Size, Count, Stream);
  }

  FileTy *fopen(const char *Path, const char *Mode) {
    return getPointer<FileTy>(callWithTexts(HostCallTy::Open, Path, Mode));
  }

  int fclose(FileTy * Stream) { return callHost(HostCallTy::Close, Stream); }
  int fflush(FileTy * Stream) { return callHost(HostCallTy::Flush, Stream); }
  int feof(FileTy * Stream) { return callHost(HostCallTy::IsAtEnd, Stream); }
  int ferror(FileTy * Stream) { return callHost(HostCallTy::HasError, Stream); }
  void clearerr(FileTy * Stream) { callHost(HostCallTy::ClearError, Stream); }
  long ftell(FileTy * Stream) { return callHost(HostCallTy::Tell, Stream); }

  int fseek(FileTy * Stream, long Offset, int Origin) {
    return callHost(HostCallTy::Seek, Stream, Offset, Origin);
  }

  void rewind(FileTy * Stream) {
    fseek(Stream, 0, /*SEEK_SET*/ 0);
    clearerr(Stream);
  }

  // With -D_FILE_OFFSET_BITS=64, glibc's header calls this name.
  FileTy *fopen64(const char *Path, const char *Mode) {
    return fopen(Path, Mode);
  }

  int remove(const char *Path) {
    return callWithTexts(HostCallTy::Remove, Path);
  }

  int rename(const char *From, const char *To) {
    return callWithTexts(HostCallTy::Rename, From, To);
  }

  // The host never answers these two.

  void exit(int Status) {
    callHost(HostCallTy::Exit, nullptr, Status);
    __builtin_trap();
  }

  [[noreturn]] void _Exit(int Status) {
    callHost(HostCallTy::ExitAtOnce, nullptr, Status);
    __builtin_trap();
  }

} // BACKHAUL_C_LINKAGE
// NOLINTEND(readability-identifier-naming)

} // namespace backhaul::libc
