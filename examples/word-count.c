//===- word-count.c - Streaming a file through one kernel -----------------===//
//
// usage: word-count FILE
//
// Counts lines, words and bytes, as wc does. The file may be any size, or a
// pipe: the kernel has one small buffer, and asks the host to refill it.
//
//===----------------------------------------------------------------------===//

#include <err.h>
#include <stdbool.h>
#include <stdio.h>

#pragma omp requires reverse_offload

enum { BufferSize = 256 * 1024 };

static const char *Path;
static FILE *File;

/// Returns the number of bytes read, which is zero at the end of the file.
static size_t refill(char *Buffer) {
  size_t Length = fread(Buffer, 1, BufferSize, File);
  if (ferror(File))
    err(1, "cannot read %s", Path);
  return Length;
}

static bool isSpace(char Byte) {
  return Byte == ' ' || (Byte >= '\t' && Byte <= '\r');
}

int main(int Argc, char **Argv) {
  if (Argc != 2)
    errx(1, "usage: word-count FILE");
  Path = Argv[1];
  File = fopen(Path, "rb");
  if (!File)
    err(1, "cannot open %s", Path);

  static char Buffer[BufferSize];
  size_t Lines = 0, Words = 0, Bytes = 0;
#pragma omp target map(alloc : Buffer) map(tofrom : Lines, Words, Bytes)
  for (char Before = ' ';;) {
    size_t Length;
#pragma omp target device(ancestor : 1) map(always, from : Buffer, Length)
    Length = refill(Buffer);
    if (Length == 0)
      break;

#pragma omp parallel for reduction(+ : Lines, Words)
    for (size_t I = 0; I < Length; ++I) {
      Lines += Buffer[I] == '\n';
      Words += !isSpace(Buffer[I]) && isSpace(I ? Buffer[I - 1] : Before);
    }
    Bytes += Length;
    // A word may go on in the next buffer.
    Before = Buffer[Length - 1];
  }

  fclose(File);
  printf("%zu lines, %zu words, %zu bytes\n", Lines, Words, Bytes);
  return 0;
}
