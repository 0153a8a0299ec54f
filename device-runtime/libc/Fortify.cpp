//===- Fortify.cpp - What glibc's headers call with _FORTIFY_SOURCE -------===//
//
// Each function takes the size of the destination as the compiler knows it, and
// ends the kernel if the call would write beyond that. The flag that asks for
// checks of the format is ignored.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/libc/Libc.h"

namespace backhaul::libc {

static void checkRoom(const char *Function, size_t Needed, size_t Room) {
  if (Needed > Room)
    fail(Function, "the destination is large enough");
}

extern "C" {

#define BACKHAUL_DEFINE_CHECKED(Name, Callee, ToTy, FromTy)                    \
  ToTy __##Name##_chk(ToTy To, FromTy From, size_t Size, size_t Room) {        \
    checkRoom(#Name, Size, Room);                                              \
    return Callee(To, From, Size);                                             \
  }

BACKHAUL_DEFINE_CHECKED(memcpy, __builtin_memcpy, void *, const void *)
BACKHAUL_DEFINE_CHECKED(mempcpy, __builtin_mempcpy, void *, const void *)
BACKHAUL_DEFINE_CHECKED(memmove, __builtin_memmove, void *, const void *)
BACKHAUL_DEFINE_CHECKED(memset, __builtin_memset, void *, int)
BACKHAUL_DEFINE_CHECKED(strncpy, strncpy, char *, const char *)
BACKHAUL_DEFINE_CHECKED(stpncpy, stpncpy, char *, const char *)

char *__strcpy_chk(char *To, const char *From, size_t Room) {
  checkRoom("strcpy", strlen(From) + 1, Room);
  return strcpy(To, From);
}

char *__stpcpy_chk(char *To, const char *From, size_t Room) {
  checkRoom("stpcpy", strlen(From) + 1, Room);
  return stpcpy(To, From);
}

char *__strcat_chk(char *To, const char *From, size_t Room) {
  checkRoom("strcat", strlen(To) + strlen(From) + 1, Room);
  return strcat(To, From);
}

char *__strncat_chk(char *To, const char *From, size_t Limit, size_t Room) {
  checkRoom("strncat", strlen(To) + strnlen(From, Limit) + 1, Room);
  return strncat(To, From, Limit);
}

int __vsnprintf_chk(char *Buffer, size_t Size, int /*Flag*/, size_t Room,
                    const char *Format, va_list Arguments) {
  checkRoom("snprintf", Size, Room);
  return vsnprintf(Buffer, Size, Format, Arguments);
}

int __vsprintf_chk(char *Buffer, int /*Flag*/, size_t Room, const char *Format,
                   va_list Arguments) {
  int Length = vsnprintf(Buffer, Room, Format, Arguments);
  checkRoom("sprintf", int64_t{Length} + 1, Room);
  return Length;
}

int __vprintf_chk(int /*Flag*/, const char *Format, va_list Arguments) {
  return vprintf(Format, Arguments);
}

int __vfprintf_chk(FileTy *Stream, int /*Flag*/, const char *Format,
                   va_list Arguments) {
  return vfprintf(Stream, Format, Arguments);
}

int __snprintf_chk(char *Buffer, size_t Size, int Flag, size_t Room,
                   const char *Format, ...) {
  BACKHAUL_FORWARD_ARGUMENTS(__vsnprintf_chk, Buffer, Size, Flag, Room, Format);
}

int __sprintf_chk(char *Buffer, int Flag, size_t Room, const char *Format,
                  ...) {
  BACKHAUL_FORWARD_ARGUMENTS(__vsprintf_chk, Buffer, Flag, Room, Format);
}

int __printf_chk(int Flag, const char *Format, ...) {
  BACKHAUL_FORWARD_ARGUMENTS(__vprintf_chk, Flag, Format);
}

int __fprintf_chk(FileTy *Stream, int Flag, const char *Format, ...) {
  BACKHAUL_FORWARD_ARGUMENTS(__vfprintf_chk, Stream, Flag, Format);
}

size_t __fread_chk(void *Items, size_t Room, size_t Size, size_t Count,
                   FileTy *Stream) {
  if (Size)
    checkRoom("fread", Count, Room / Size);
  return fread(Items, Size, Count, Stream);
}

char *__fgets_chk(char *Line, size_t Room, int Capacity, FileTy *Stream) {
  checkRoom("fgets", larger(Capacity, 0), Room);
  return fgets(Line, Capacity, Stream);
}

} // extern "C"

} // namespace backhaul::libc
