//===- Strings.cpp - <string.h> and <strings.h> ---------------------------===//

#include "device-runtime/libc/Libc.h"

namespace backhaul::libc {

/// Compares up to \p Limit characters, each after \p Fold has changed it.
template <typename FoldTy>
static int compareStrings(const char *Left, const char *Right, size_t Limit,
                          FoldTy Fold) {
  for (size_t I = 0; I < Limit; ++I) {
    int A = Fold(static_cast<unsigned char>(Left[I]));
    int B = Fold(static_cast<unsigned char>(Right[I]));
    if (A != B || !A)
      return A - B;
  }
  return 0;
}

/// The length of the prefix whose characters are all in \p Set, or all outside.
static size_t measureSpan(const char *Text, const char *Set, bool IsInside) {
  size_t Length = 0;
  while (Text[Length] && (strchr(Set, Text[Length]) != nullptr) == IsInside)
    ++Length;
  return Length;
}

// NOLINTBEGIN(readability-identifier-naming)
BACKHAUL_C_LINKAGE {

  // Clang expands most calls of these itself. The back end turns the builtins
  // into loops, and never back into calls.

  void *memcpy(void *To, const void *From, size_t Size) {
    return __builtin_memcpy(To, From, Size);
  }
  void *mempcpy(void *To, const void *From, size_t Size) {
    return static_cast<char *>(memcpy(To, From, Size)) + Size;
  }
  void *memmove(void *To, const void *From, size_t Size) {
    return __builtin_memmove(To, From, Size);
  }
  void *memset(void *To, int Byte, size_t Size) {
    return __builtin_memset(To, Byte, Size);
  }
  void bzero(void *To, size_t Size) { memset(To, 0, Size); }

  int memcmp(const void *Left, const void *Right, size_t Size) {
    const auto *A = static_cast<const unsigned char *>(Left);
    const auto *B = static_cast<const unsigned char *>(Right);
    for (size_t I = 0; I < Size; ++I)
      if (A[I] != B[I])
        return A[I] - B[I];
    return 0;
  }

  void *memchr(const void *Bytes, int Wanted, size_t Size) {
    char *Text = static_cast<char *>(const_cast<void *>(Bytes));
    for (size_t I = 0; I < Size; ++I)
      if (Text[I] == static_cast<char>(Wanted))
        return Text + I;
    return nullptr;
  }

  void *memrchr(const void *Bytes, int Wanted, size_t Size) {
    char *Text = static_cast<char *>(const_cast<void *>(Bytes));
    while (Size--)
      if (Text[Size] == static_cast<char>(Wanted))
        return Text + Size;
    return nullptr;
  }

  void *memccpy(void *To, const void *From, int Last, size_t Size) {
    const auto *Found = static_cast<const char *>(memchr(From, Last, Size));
    void *End = mempcpy(
        To, From, Found ? Found + 1 - static_cast<const char *>(From) : Size);
    return Found ? End : nullptr;
  }

  size_t strlen(const char *Text) { return strnlen(Text, SIZE_MAX); }

  size_t strnlen(const char *Text, size_t Limit) {
    size_t Length = 0;
    while (Length < Limit && Text[Length])
      ++Length;
    return Length;
  }

  char *stpcpy(char *To, const char *From) {
    for (; *From; ++From)
      *To++ = *From;
    *To = '\0';
    return To;
  }

  char *strcpy(char *To, const char *From) {
    stpcpy(To, From);
    return To;
  }

  char *stpncpy(char *To, const char *From, size_t Size) {
    size_t Length = strnlen(From, Size);
    return static_cast<char *>(
        memset(mempcpy(To, From, Length), 0, Size - Length));
  }

  char *strncpy(char *To, const char *From, size_t Size) {
    stpncpy(To, From, Size);
    return To;
  }

  char *strcat(char *To, const char *From) {
    return strncat(To, From, SIZE_MAX);
  }

  char *strncat(char *To, const char *From, size_t Limit) {
    *static_cast<char *>(mempcpy(To + strlen(To), From, strnlen(From, Limit))) =
        '\0';
    return To;
  }

  char *strdup(const char *Text) { return strndup(Text, SIZE_MAX); }

  char *strndup(const char *Text, size_t Limit) {
    size_t Length = strnlen(Text, Limit);
    auto *Copy = static_cast<char *>(__backhaul_libc_malloc(Length + 1));
    if (Copy)
      *static_cast<char *>(mempcpy(Copy, Text, Length)) = '\0';
    return Copy;
  }

  int strcmp(const char *Left, const char *Right) {
    return strncmp(Left, Right, SIZE_MAX);
  }

  int strncmp(const char *Left, const char *Right, size_t Limit) {
    return compareStrings(Left, Right, Limit, [](int C) { return C; });
  }

  int strcoll(const char *Left, const char *Right) {
    return strcmp(Left, Right);
  }

  int strcasecmp(const char *Left, const char *Right) {
    return strncasecmp(Left, Right, SIZE_MAX);
  }

  int strncasecmp(const char *Left, const char *Right, size_t Limit) {
    return compareStrings(Left, Right, Limit, [](int C) { return tolower(C); });
  }

  char *strchr(const char *Text, int Wanted) {
    for (; *Text != static_cast<char>(Wanted); ++Text)
      if (!*Text)
        return nullptr;
    return const_cast<char *>(Text);
  }

  char *strrchr(const char *Text, int Wanted) {
    return static_cast<char *>(memrchr(Text, Wanted, strlen(Text) + 1));
  }

  char *strstr(const char *Text, const char *Wanted) {
    for (size_t Length = strlen(Wanted); strncmp(Text, Wanted, Length) != 0;
         ++Text)
      if (!*Text)
        return nullptr;
    return const_cast<char *>(Text);
  }

  size_t strspn(const char *Text, const char *Set) {
    return measureSpan(Text, Set, /*IsInside=*/true);
  }

  size_t strcspn(const char *Text, const char *Set) {
    return measureSpan(Text, Set, /*IsInside=*/false);
  }

  char *strpbrk(const char *Text, const char *Set) {
    Text += strcspn(Text, Set);
    return *Text ? const_cast<char *>(Text) : nullptr;
  }

  char *strtok_r(char *Text, const char *Separators, char **Rest) {
    char *Token = Text ? Text : *Rest;
    Token += strspn(Token, Separators);
    *Rest = Token + strcspn(Token, Separators);
    if (**Rest)
      *(*Rest)++ = '\0';
    return *Token ? Token : nullptr;
  }

  /// As on the host, all threads share the position.
  [[gnu::weak]] char *__backhaul_libc_next_token = nullptr;

  char *strtok(char *Text, const char *Separators) {
    return strtok_r(Text, Separators, &__backhaul_libc_next_token);
  }

} // BACKHAUL_C_LINKAGE
// NOLINTEND(readability-identifier-naming)

} // namespace backhaul::libc
