//===- Libc.h - The C library of the GPU ------------------------*- C++ -*-===//
//
// Programs compile their device code against glibc's headers, so this library
// has glibc's types and constants. It knows only the "C" locale.
//
// On the GPU these functions have C linkage. The unit tests compile them for
// the CPU, where they are ordinary members of the namespace and can be compared
// with glibc's. Functions that no other file or test calls are not listed here.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_DEVICE_RUNTIME_LIBC_LIBC_H
#define BACKHAUL_DEVICE_RUNTIME_LIBC_LIBC_H

#include "reverse-offload/client/Platform.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __NVPTX__
#define BACKHAUL_C_LINKAGE extern "C"
#else
#define BACKHAUL_C_LINKAGE extern "C++"
#endif

/// The body of a variadic function whose last named parameter is Format. It
/// calls \p Function with the given arguments and a va_list.
#define BACKHAUL_FORWARD_ARGUMENTS(Function, ...)                              \
  va_list Arguments;                                                           \
  va_start(Arguments, Format);                                                 \
  int Result = (Function)(__VA_ARGS__, Arguments);                             \
  va_end(Arguments);                                                           \
  return Result

namespace backhaul::libc {

/// C's FILE. The device never looks inside.
struct FileTy;

/// Ends the kernel with the driver's message for a failed assertion, which
/// names \p Function and quotes \p Expectation. Needs no reverse offload.
[[noreturn]] void fail(const char *Function, const char *Expectation);

/// Each large function is kept out of line and begins with this call. Otherwise
/// an fprintf on an error path would lower the occupancy of its whole kernel.
using reverse::platform::limitRegisters;

template <typename T> constexpr T smaller(T A, T B) { return A < B ? A : B; }
template <typename T> constexpr T larger(T A, T B) { return A < B ? B : A; }

// NOLINTBEGIN(readability-identifier-naming)
BACKHAUL_C_LINKAGE {

  // The driver provides these.
  void *malloc(size_t Size);
  void free(void *Block);
  int vprintf(const char *Format, va_list Arguments);

  // The reverse-offload client provides this.
  void __backhaul_function_call(uint64_t Id, const void *Payload, size_t Size,
                                uint32_t IsPost);

  // Heap.cpp
  void *__backhaul_libc_malloc(size_t Size);
  void *calloc(size_t Count, size_t Size);
  void *realloc(void *Old, size_t Size);

  // Strings.cpp
  int memcmp(const void *Left, const void *Right, size_t Size);
  void *memchr(const void *Bytes, int Wanted, size_t Size);
  void *memrchr(const void *Bytes, int Wanted, size_t Size);
  void *memccpy(void *To, const void *From, int Last, size_t Size);
  size_t strlen(const char *Text);
  size_t strnlen(const char *Text, size_t Limit);
  char *strcpy(char *To, const char *From);
  char *stpcpy(char *To, const char *From);
  char *strncpy(char *To, const char *From, size_t Size);
  char *stpncpy(char *To, const char *From, size_t Size);
  char *strcat(char *To, const char *From);
  char *strncat(char *To, const char *From, size_t Limit);
  char *strdup(const char *Text);
  char *strndup(const char *Text, size_t Limit);
  int strcmp(const char *Left, const char *Right);
  int strncmp(const char *Left, const char *Right, size_t Limit);
  int strcasecmp(const char *Left, const char *Right);
  int strncasecmp(const char *Left, const char *Right, size_t Limit);
  char *strchr(const char *Text, int Wanted);
  char *strrchr(const char *Text, int Wanted);
  char *strstr(const char *Text, const char *Wanted);
  size_t strspn(const char *Text, const char *Set);
  size_t strcspn(const char *Text, const char *Set);
  char *strpbrk(const char *Text, const char *Set);
  char *strtok_r(char *Text, const char *Separators, char **Rest);

  // Characters.cpp
  int isalnum(int C);
  int isalpha(int C);
  int isblank(int C);
  int iscntrl(int C);
  int isdigit(int C);
  int isgraph(int C);
  int islower(int C);
  int isprint(int C);
  int ispunct(int C);
  int isspace(int C);
  int isupper(int C);
  int isxdigit(int C);
  int tolower(int C);
  int toupper(int C);
  const uint16_t *const *__ctype_b_loc();
  const int32_t *const *__ctype_tolower_loc();
  const int32_t *const *__ctype_toupper_loc();

  // Integers.cpp
  long strtol(const char *Text, char **End, int Base);
  unsigned long strtoul(const char *Text, char **End, int Base);
  long __isoc23_strtol(const char *Text, char **End, int Base);
  int atoi(const char *Text);

  // Statics.cpp
  int __cxa_guard_acquire(uint32_t *Guard);
  void __cxa_guard_release(uint32_t *Guard);
  int __cxa_atexit(void (*Function)(void *), void *Object, void *Library);
  void __backhaul_libc_finalize();

  // StringPrint.cpp
  int vsnprintf(char *Buffer, size_t Size, const char *Format,
                va_list Arguments);
  int snprintf(char *Buffer, size_t Size, const char *Format, ...);

  // Streams.cpp
  int vfprintf(FileTy * Stream, const char *Format, va_list Arguments);
  int fprintf(FileTy * Stream, const char *Format, ...);
  int puts(const char *Text);
  int fputs(const char *Text, FileTy *Stream);
  int fputc(int C, FileTy *Stream);
  int fgetc(FileTy * Stream);
  int ungetc(int C, FileTy *Stream);
  char *fgets(char *Line, int Capacity, FileTy *Stream);
  size_t fread(void *Items, size_t Size, size_t Count, FileTy *Stream);
  size_t fwrite(const void *Items, size_t Size, size_t Count, FileTy *Stream);
  FileTy *fopen(const char *Path, const char *Mode);
  int fclose(FileTy * Stream);
  int fflush(FileTy * Stream);
  int fseek(FileTy * Stream, long Offset, int Origin);
  long ftell(FileTy * Stream);
  void rewind(FileTy * Stream);
  int feof(FileTy * Stream);
  int ferror(FileTy * Stream);
  void perror(const char *Prefix);
  int remove(const char *Path);
  int rename(const char *From, const char *To);
  [[noreturn]] void exit(int Status);

} // BACKHAUL_C_LINKAGE
// NOLINTEND(readability-identifier-naming)

} // namespace backhaul::libc

#endif // BACKHAUL_DEVICE_RUNTIME_LIBC_LIBC_H
